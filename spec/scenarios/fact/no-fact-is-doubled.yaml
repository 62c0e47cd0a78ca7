title: No fact is doubled
clauses: [FACT-3]
model:
  main:
    flows: [start -> a -> b -> end]
steps:
  - start: main
  - fail: a
    see: {facts_among: [raised]}
  - resolve: a
    see: {facts_among: [resolved]}
  - fail: b
    see: {facts_among: [raised]}
  - give_up: b
    see: {facts_among: [dead_lettered]}
