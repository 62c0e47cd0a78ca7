title: A cancelled activity's completed iterations stay in the ledger, each with its data
clauses: [LEDGER-2]
model:
  main:
    flows:
      - start -> a -> end
      - late -> undo -> after -> late_end
    nodes:
      a: {compensated_by: refund, loop: {collection: =items, item: item, sequential: true}}
      refund: {for_compensation: true}
      late: {attached_to: a, trigger: timer PT1M}
      undo: {result: compensate}
steps:
  - start: main
    variables: {items: [x, y, z]}
  - complete: a
  - advance: 60
    see: {work: [{at: refund, variables: {item: x}}]}
  - complete: refund
    see: {work: [after]}
