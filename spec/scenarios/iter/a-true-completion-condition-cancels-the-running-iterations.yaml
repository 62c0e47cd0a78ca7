title: A true completion condition cancels the iterations that are running
clauses: [ITER-11]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {loop: {count: =3, completion_condition: =enough = true}}
steps:
  - start: main
    variables: {enough: false}
  - complete: a
    see: {work: [a, a]}
  - complete: a
    variables: {enough: true}
    see: {work: [b]}
