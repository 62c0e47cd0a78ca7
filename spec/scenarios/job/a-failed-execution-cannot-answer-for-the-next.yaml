title: A failed try cannot answer for the next
clauses: [JOB-3]
faults: [lock-expiry]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {mode: job, job_policy: {retries: 1, waits: [0]}}
steps:
  - start: main
  - fail: a
    as: $first
    JOB-1: {work: [a]}
  - complete: $first
    see: {refused: either, unchanged: true, work: [a]}
  - complete: a
    see: {work: [b]}
