title: An uncaught error end fails the instance
clauses:
- RAISE-4
faults:
- error-misrouted
cut_from: raise/an-uncaught-error-end-fails-the-instance
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      end: {type: end, result: {type: error, code: REJECTED}}
      start: {type: start}
      a: {type: task, mode: job, job_policy: {retries: 0}}
steps:
- start: main
- complete: a
  see: {status: failed}
