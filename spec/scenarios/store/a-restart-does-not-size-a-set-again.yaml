title: A restart does not work out the number of iterations again
clauses: [STORE-4]
faults: [iteration-identity]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {loop: {count: =size}}
steps:
  - start: main
    variables: {size: 3}
  - complete: a
    variables: {size: 0}
    ITER-5: {work: [a, a]}
  - restart:
    see: {work: [a, a]}
