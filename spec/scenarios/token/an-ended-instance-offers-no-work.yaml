title: A terminate end leaves no work on a branch that began in the same step
clauses: [TOKEN-8]
model:
  main:
    flows:
      - start -> fork -> stop_end
      - fork -> a -> end
    nodes:
      stop_end: {result: terminate}
steps:
  - start: main
    see: {work: []}
