title: A true completion condition waits for a failed iteration to be retried
clauses: [ITER-8]
faults: [progress-past-incident]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {loop: {count: =2, completion_condition: =true}}
steps:
  - start: main
    given: {work: [a, a]}
  - fail: a
  - complete: a
    see: {unclosed: [a open], work: []}
  - retry: a
    see: {work: [a]}
  - complete: a
    see: {unclosed: [], work: [b]}
