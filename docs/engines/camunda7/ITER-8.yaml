title: 'this does not hold at "a": a completion condition closes no incident of an iteration that has
  failed'
clauses:
- ITER-8
invariant: completion_conditions_wait_for_failed_iterations
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, loop: {type: multi_instance, count: =2, completion_condition: =true},
        job_policy: {retries: 0}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- fail: main/a#0
- complete: main/a#1
