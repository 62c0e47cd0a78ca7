title: A job's facts begin with its incident
clauses: [FACT-1]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {mode: job, job_policy: {retries: 1, waits: [0]}}
steps:
  - start: main
  - fail: a
    JOB-1: {incidents: []}
    see: {each_fact: []}
  - fail: a
    given: {unclosed: [{at: a, id: $incident}]}
    see: {each_fact: [{action: raised, incident: $incident}]}
  - give_up: a
    see: {each_fact: [{action: dead_lettered, incident: $incident}]}
