title: An uncaught error is the incident of its own iteration
clauses: [ITER-1]
faults: [error-misrouted]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {loop: {count: =3}}
steps:
  - start: main
    given: {work: [a, a, a]}
  - throw: a
    code: FRAUD
    RAISE-3: {unclosed: [a]}
    see: {unclosed: [a open], work: [a, a]}
