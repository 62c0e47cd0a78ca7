title: A join takes one token from each flow
clauses:
- TOKEN-9
cut_from: token/a-join-takes-one-token-from-each-flow
model:
  main:
    flows:
    - start -> fork
    - fork -> a
    - a -> end
    - fork -> a
    - fork -> b
    - b -> end
    nodes:
      start: {type: start}
      fork: {type: parallel}
      a: {type: task}
      end: {type: end}
      b: {type: task}
steps:
- start: main
  see: {work: [{node: a}, {node: a}, {node: b}]}
