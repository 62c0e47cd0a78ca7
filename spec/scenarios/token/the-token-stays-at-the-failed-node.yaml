title: The token stays at the failed node
clauses: [TOKEN-2]
faults: [views-disagree]
model:
  main:
    flows: [start -> a -> b -> end]
steps:
  - start: main
  - fail: a
    see: {tokens: [a incident]}
  - retry: a
    see: {tokens: [a]}
  - fail: a
    see: {tokens: [a incident]}
  - retry: a
  - complete: a
    TOKEN-6: {tokens: [b waiting]}
