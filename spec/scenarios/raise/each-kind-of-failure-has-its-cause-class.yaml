title: An exhausted job, an uncaught error and a failed child each have their cause class
clauses: [RAISE-17]
model:
  main:
    flows:
      - start -> fork -> a -> end
      - fork -> b -> end
      - fork -> call -> end
    nodes:
      a: {mode: job, job_policy: {retries: 0}}
      call: {callee: child}
  child:
    flows: [start -> c -> end]
steps:
  - start: main
  - fail: a
    see: {unclosed: [{at: a, cause_class: job_exhausted}]}
  - throw: b
    code: FRAUD
    see: {unclosed: [{at: b, cause_class: uncaught_error}, ...]}
  - fail: child/c
    see: {unclosed: [{at: call, cause_class: child_failed}, ...]}
