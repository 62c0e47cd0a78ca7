title: A message with another key is refused
clauses: [EVENT-10]
model:
  main:
    flows: [start -> paid -> b -> end]
    nodes:
      paid: {trigger: {type: message, name: paid, correlation_key: =order}}
steps:
  - start: main
    variables: {order: o1}
  - message: paid
    key: o2
    see: {refused: true, work: []}
  - message: paid
    key: o1
    see: {work: [b]}
