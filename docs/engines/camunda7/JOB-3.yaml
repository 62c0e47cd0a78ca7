title: 'this does not hold: an outcome for work that no longer awaits one has no effect'
clauses:
- JOB-3
invariant: stale_outcomes_change_nothing
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, job_policy: {retries: 1, waits: [60]}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- fail: main/a
- complete: {node: a, process: main, over: true}
