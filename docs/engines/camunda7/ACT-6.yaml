title: 'this does not hold at "a": the attempt that failed cannot close its incident, or raise it again'
clauses:
- TOKEN-3
invariant: late_outcomes_leave_incidents_alone
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      start: {type: start}
      a: {type: task, mode: job, job_policy: {retries: 0}}
      end: {type: end}
steps:
- start: main
- fail: main/a
- complete: {node: a, process: main, over: true}
