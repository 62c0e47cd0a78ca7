title: Compensation after an error boundary undoes the completed iterations
clauses: [LEDGER-6]
model:
  main:
    flows:
      - start -> a -> end
      - declined -> undo -> after -> declined_end
    nodes:
      a: {compensated_by: refund, loop: {collection: =items, item: item, sequential: true}}
      refund: {for_compensation: true}
      declined: {attached_to: a, trigger: error DECLINED}
      undo: {result: compensate}
steps:
  - start: main
    variables: {items: [x, y, z]}
  - complete: a
  - throw: a
    code: DECLINED
    see: {work: [refund]}
  - complete: refund
    see: {work: [after]}
