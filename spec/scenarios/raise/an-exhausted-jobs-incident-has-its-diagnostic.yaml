title: An exhausted job's incident names its topic, its tries and its last error
clauses: [RAISE-2]
model:
  main:
    flows: [start -> a -> end]
    nodes:
      a: {mode: job, handler: send-invoice, job_policy: {retries: 2, waits: [0]}}
steps:
  - start: main
  - fail: a
    message: timed out
    JOB-1: {work: [a], incidents: []}
  - fail: a
    message: timed out
    JOB-1: {work: [a], incidents: []}
  - fail: a
    message: connection refused
    note: The cause may be worded in any way, as long as it holds these three.
    see: {incidents: [{at: a open, cause: [send-invoice, "3", connection refused]}]}
