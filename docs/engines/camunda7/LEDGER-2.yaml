title: A cancelled activity's completed iterations stay in the ledger, each with its data
clauses:
- LEDGER-2
cut_from: ledger/a-cancelled-activitys-completed-iterations-stay
model:
  main:
    flows:
    - start -> a
    - a -> end
    - late -> undo
    - undo -> after
    - after -> late_end
    nodes:
      a: {type: task, mode: job, loop: {type: multi_instance, collection: =items, item: item}, compensated_by: refund,
        job_policy: {retries: 0}}
      refund: {type: task, mode: job, for_compensation: true, job_policy: {retries: 0}}
      late: {type: boundary, attached_to: a, trigger: {type: timer, when: PT1M}}
      undo: {type: throw, result: {type: compensate}}
      start: {type: start}
      end: {type: end}
      after: {type: task, mode: job, job_policy: {retries: 0}}
      late_end: {type: end}
steps:
- start: main
  variables: {items: [x, y]}
- complete: a
- advance: 60
  see: {work: [{node: refund, variables: {item: x}}]}
