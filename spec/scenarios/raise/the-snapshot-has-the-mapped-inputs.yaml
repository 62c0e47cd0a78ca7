title: The snapshot has the attempt's mapped inputs
clauses: [RAISE-10]
model:
  main:
    flows: [start -> a -> end]
    nodes:
      a: {inputs: {price: =amount}}
steps:
  - start: main
    variables: {amount: 10}
  - fail: a
    see: {unclosed: [{at: a, snapshot: {price: 10, amount: 10}}]}
