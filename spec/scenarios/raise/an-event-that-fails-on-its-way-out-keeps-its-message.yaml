title: An event that fails on its way out keeps its message
clauses: [RAISE-19]
faults: [wrong-retry-unit]
model:
  main:
    flows: [start -> paid -> b -> end]
    nodes:
      paid: {trigger: message paid, outputs: {total: "${amount + tax}"}}
steps:
  - start: main
  - message: paid
    variables: {amount: 10}
    see: {unclosed: [paid open]}
  - retry: paid
    variables: {tax: 2}
    see: {work: [b], variables: {total: 12}}
