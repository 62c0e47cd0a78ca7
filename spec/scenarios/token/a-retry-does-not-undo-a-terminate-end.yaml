title: A retry does not undo a terminate end
clauses: [TOKEN-7]
faults: [orphan-incident]
model:
  main:
    flows:
      - start -> fork -> a -> end
      - fork -> b -> stop_end
    nodes:
      stop_end: {result: terminate}
steps:
  - start: main
  - fail: a
    given: {unclosed: [{at: a, id: $incident}]}
  - complete: b
    TOKEN-10: {status: terminated}
  - retry: $incident
    see: {refused: either, unchanged: [status], work: []}
