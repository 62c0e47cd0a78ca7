title: Compensation passes over an incident
clauses:
- LEDGER-5
cut_from: ledger/compensation-passes-over-an-incident
model:
  main:
    flows:
    - start -> fork
    - fork -> a
    - a -> end
    - fork -> b
    - b -> undo
    - undo -> after
    - after -> end
    nodes:
      a: {type: task, mode: job, loop: {type: multi_instance, count: =2}, compensated_by: refund, job_policy: {
          retries: 0}}
      refund: {type: task, mode: job, for_compensation: true, job_policy: {retries: 0}}
      undo: {type: throw, result: {type: compensate}}
      start: {type: start}
      fork: {type: parallel}
      end: {type: end}
      b: {type: task, mode: job, job_policy: {retries: 0}}
      after: {type: task, mode: job, job_policy: {retries: 0}}
steps:
- start: main
- complete: a
- fail: a
- complete: b
  see: {work: [{node: refund}]}
