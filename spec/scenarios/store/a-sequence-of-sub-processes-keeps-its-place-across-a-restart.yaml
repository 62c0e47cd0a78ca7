title: A sequence of sub-processes keeps its place across a restart
clauses: [STORE-3]
faults: [iteration-identity]
model:
  main:
    flows: [start -> sub -> b -> end]
    nodes:
      sub: {flows: [sub_start -> a -> sub_end], loop: {count: =3, sequential: true}}
steps:
  - start: main
  - complete: a
  - fail: a
    ITER-9: {unclosed: [a]}
  - restart:
    see: {work: []}
  - retry: a
    see: {work: [a]}
  - complete: a
    see: {work: [a]}
  - complete: a
    see: {work: [b]}
