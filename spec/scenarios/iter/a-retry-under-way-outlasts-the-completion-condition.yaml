title: An iteration whose retry is under way runs to its end after the condition is true
clauses: [ITER-12]
model:
  main:
    flows: [start -> sub -> after -> end]
    nodes:
      sub:
        flows: [sub_start -> a -> b -> sub_end]
        loop: {count: =2, completion_condition: =true}
steps:
  - start: main
    given: {work: [a, a]}
  - complete: a
  - fail: a
    ITER-9: {unclosed: [a]}
  - retry: a
    RETRY-7: {unclosed: [a retrying]}
  - complete: b
    see: {work: [a]}
  - complete: a
    see: {work: [b]}
  - complete: b
    see: {work: [after]}
