title: A job has three tries by default
clauses: [JOB-5]
faults: [budget-arithmetic]
model:
  main:
    flows: [start -> a -> end]
    nodes:
      a: {mode: job}
steps:
  - start: main
  - fail: a
    see: {work: [], incidents: []}
  - advance: 0.25
    see: {work: []}
  - advance: 0.25
    see: {work: [a]}
  - fail: a
  - advance: 0.75
    see: {work: []}
  - advance: 0.25
    see: {work: [a]}
  - fail: a
    see: {incidents: [a open]}
