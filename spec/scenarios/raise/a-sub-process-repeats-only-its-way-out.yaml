title: A sub-process repeats only its way out
clauses: [RAISE-19]
faults: [wrong-retry-unit]
model:
  main:
    flows: [start -> sub -> b -> end]
    nodes:
      sub: {flows: [sub_start -> a -> sub_end], outputs: {x: "=assert(null, false)"}}
steps:
  - start: main
  - complete: a
    see: {unclosed: [sub open], work: []}
  - retry: sub
    see: {unclosed: [sub open], work: []}
