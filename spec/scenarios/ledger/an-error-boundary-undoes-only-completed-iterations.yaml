title: Compensation after an error boundary undoes each completed iteration, and no failed one
clauses: [LEDGER-6]
model:
  main:
    flows:
      - start -> sub -> end
      - declined -> undo -> after -> declined_end
    nodes:
      sub: {flows: [sub_start -> a -> sub_end], compensated_by: refund, loop: {count: =3}}
      refund: {for_compensation: true}
      declined: {attached_to: sub, trigger: error DECLINED}
      undo: {result: compensate}
steps:
  - start: main
    given: {work: [a, a, a]}
  - complete: a
  - fail: a
    JOB-7: {work: [a]}
  - throw: a
    code: DECLINED
    see: {work: [refund]}
  - complete: refund
    see: {work: [after]}
