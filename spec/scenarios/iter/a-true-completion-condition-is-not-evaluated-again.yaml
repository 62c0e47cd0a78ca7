title: A completion condition that has been true is not evaluated again
clauses: [ITER-12]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {loop: {count: =3, completion_condition: =enough}}
steps:
  - start: main
    given: {work: [a, a, a]}
  - fail: a
  - complete: a
    variables: {enough: true}
    ITER-8: {unclosed: [a open]}
  - retry: a
  - complete: a
    variables: {enough: not a boolean}
    see: {unclosed: [], work: [b]}
