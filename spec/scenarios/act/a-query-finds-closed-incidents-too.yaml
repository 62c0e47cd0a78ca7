title: A query finds closed incidents too, unless it names another state
clauses: [ACT-15]
model:
  main:
    flows: [start -> a -> b -> end]
steps:
  - start: main
  - fail: a
  - resolve: a
  - fail: b
  - query:
    see: {matches: [a resolved, b open]}
  - query:
    state: resolved
    see: {matches: [a resolved]}
  - query:
    state: open
    see: {matches: [b open]}
