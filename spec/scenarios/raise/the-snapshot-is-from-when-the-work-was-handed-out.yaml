title: The snapshot is from when the work was handed out
clauses: [RAISE-18]
model:
  main:
    flows:
      - start -> fork -> a -> join -> end
      - fork -> b -> join
    nodes:
      a: {inputs: {price: =amount}}
steps:
  - start: main
    variables: {amount: 10}
  - complete: b
    variables: {amount: 99}
  - fail: a
    see: {unclosed: [{at: a, snapshot: {price: 10, amount: 10}}]}
