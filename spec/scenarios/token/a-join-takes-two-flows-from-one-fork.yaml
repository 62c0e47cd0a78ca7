title: A join that two flows from one fork reach starts what follows once
clauses: [TOKEN-9]
model:
  main:
    flows:
      - start -> first -> fork -> join -> sub -> b -> end
      - fork -> join
    nodes:
      sub: {flows: [sub_start -> a -> sub_end]}
steps:
  - start: main
  - complete: first
    see: {work: [a]}
  - complete: a
    see: {work: [b]}
