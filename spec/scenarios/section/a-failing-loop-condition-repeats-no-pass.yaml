title: Retrying a failed loop condition repeats no pass
clauses: [SECTION-7]
faults: [wrong-retry-unit]
model:
  main:
    flows: [start -> sub -> b -> end]
    nodes:
      sub:
        flows: [sub_start -> a -> sub_end]
        loop: {type: standard, condition: "=assert(null, false)"}
steps:
  - start: main
    ITER-5: {work: [a]}
  - complete: a
    see: {unclosed: [sub open], work: []}
  - retry: sub
    see: {unclosed: [sub open], work: []}
