title: Incidents are found by node and state
clauses: [ACT-15]
model:
  main:
    flows:
      - start -> fork -> a -> join -> end
      - fork -> b -> join
    nodes:
      b: {incident_policy: {retries: 1, waits: [60]}}
steps:
  - start: main
  - fail: a
  - fail: b
  - query:
    ACT-1: {matches: [a, b], unchanged: true}
  - query:
    node: a
    ACT-1: {matches: [a]}
  - query:
    state: retry_scheduled
    see: {matches: [b]}
  - query:
    node: a
    state: retry_scheduled
    see: {matches: []}
