title: After giving up, the completed work can be compensated
clauses: [ACT-14]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {compensated_by: undo_a}
      b: {compensated_by: undo_b}
      undo_a: {for_compensation: true}
      undo_b: {for_compensation: true}
steps:
  - start: main
  - complete: a
  - fail: b
  - give_up: b
  - cancel:
    compensate: true
    see: {refused: false, work: [undo_a]}
  - complete: undo_a
    see: {work: []}
