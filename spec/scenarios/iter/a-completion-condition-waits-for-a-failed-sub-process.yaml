title: A true completion condition waits for a failed sub-process to be resolved
clauses: [ITER-8]
faults: [progress-past-incident]
model:
  main:
    flows: [start -> sub -> b -> end]
    nodes:
      sub: {flows: [sub_start -> a -> sub_end], loop: {count: =2, completion_condition: =true}}
steps:
  - start: main
    given: {work: [a, a]}
  - fail: a
    ITER-9: {unclosed: [a]}
  - complete: a
    see: {unclosed: [a open], work: []}
  - resolve: a
    see: {unclosed: [], work: [b]}
