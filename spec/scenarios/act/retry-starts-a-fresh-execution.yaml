title: Retry executes the node again
clauses: [ACT-2]
faults: [closed-but-stuck]
model:
  main:
    flows: [start -> a -> end]
steps:
  - start: main
  - fail: a
  - retry: a
    see: {work: [a]}
  - complete: a
    see: {status: completed}
