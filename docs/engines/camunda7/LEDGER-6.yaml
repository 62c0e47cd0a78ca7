title: Compensation after an error boundary undoes the completed iterations
clauses:
- LEDGER-6
cut_from: ledger/an-error-boundary-undoes-the-completed-iterations
model:
  main:
    flows:
    - start -> a
    - a -> end
    - declined -> undo
    - undo -> after
    - after -> declined_end
    nodes:
      a: {type: task, mode: job, loop: {type: multi_instance, collection: =items}, compensated_by: refund,
        job_policy: {retries: 0}}
      refund: {type: task, mode: job, for_compensation: true, job_policy: {retries: 0}}
      declined: {type: boundary, attached_to: a, trigger: {type: error}}
      undo: {type: throw, result: {type: compensate}}
      start: {type: start}
      end: {type: end}
      after: {type: task, mode: job, job_policy: {retries: 0}}
      declined_end: {type: end}
steps:
- start: main
  variables: {items: [x, y]}
- complete: a
- throw: a
  code: DECLINED
  see: {work: [{node: refund}]}
