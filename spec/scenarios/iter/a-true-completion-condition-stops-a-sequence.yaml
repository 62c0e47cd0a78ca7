title: A true completion condition starts no more of a sequence
clauses: [ITER-11]
model:
  main:
    flows: [start -> sub -> b -> end]
    nodes:
      sub:
        flows: [sub_start -> a -> sub_end]
        loop: {count: =3, sequential: true, completion_condition: =true}
steps:
  - start: main
  - complete: a
    see: {work: [b]}
