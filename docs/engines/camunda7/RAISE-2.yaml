title: An exhausted job's incident names its topic, its tries and its last error
clauses:
- RAISE-2
cut_from: raise/an-exhausted-jobs-incident-has-its-diagnostic
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, handler: send-invoice, job_policy: {retries: 2, waits: [0]}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- fail: a
  message: timed out
- fail: a
  message: timed out
- fail: a
  message: connection refused
  note: The cause may be worded in any way, as long as it holds these three.
  see: {incidents: [{node: a, state: open, cause: [send-invoice, '3', connection refused]}]}
