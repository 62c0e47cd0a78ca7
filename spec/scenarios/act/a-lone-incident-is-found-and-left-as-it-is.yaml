title: A lone incident is found, and left as it is
clauses: [ACT-1]
model:
  main:
    flows: [start -> a -> b -> end]
steps:
  - start: main
  - fail: a
  - advance: 20
  - query:
    node: a
    older_than: 10
    see: {matches: [a open], unchanged: true}
  - query:
    node: b
    see: {matches: []}
  - query:
    older_than: 30
    see: {matches: []}
