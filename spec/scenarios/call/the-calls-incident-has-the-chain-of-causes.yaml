title: The call's incident has the chain of causes
clauses: [CALL-1]
faults: [call-boundary]
model:
  main:
    flows: [start -> call -> end]
    nodes:
      call: {callee: child}
  child:
    flows: [start -> inner -> end]
    nodes:
      inner: {callee: grandchild}
  grandchild:
    flows: [start -> a -> end]
steps:
  - start: main
  - fail: grandchild/a
    message: down
    see:
      incidents:
        - at: call
          causes: [..., child/inner, {at: grandchild/a, message: down}]
