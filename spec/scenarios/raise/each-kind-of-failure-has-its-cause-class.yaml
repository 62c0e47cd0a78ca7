title: An exhausted job, an uncaught error and a failed child each have their cause class
clauses: [RAISE-17]
model:
  main:
    flows:
      - start -> fork -> a -> end
      - fork -> b -> end
      - fork -> call -> end
      - fork -> bystander -> end
    nodes:
      a: {mode: job, job_policy: {retries: 0}}
      call: {callee: child}
  child:
    flows: [start -> c -> end]
steps:
  - start: main
  - fail: a
  - throw: b
    code: FRAUD
    RAISE-3: {unclosed: [a, b]}
  - fail: child/c
    CALL-1: {unclosed: [a, b, call]}
  - complete: bystander
    see:
      unclosed:
        - {at: a, cause_class: job_exhausted}
        - {at: b, cause_class: uncaught_error}
        - {at: call, cause_class: child_failed}
