title: A job has exactly its tries
clauses: [JOB-1]
faults: [budget-arithmetic]
model:
  main:
    flows: [start -> a -> end]
    nodes:
      a: {mode: job, job_policy: {retries: 2, waits: [0]}}
steps:
  - start: main
  - fail: a
    see: {work: [a], incidents: []}
  - fail: a
    see: {work: [a], incidents: []}
  - fail: a
    see: {work: [], incidents: [a]}
