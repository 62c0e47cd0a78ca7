title: A timer cancels a job that is backing off
clauses: [BOUNDARY-5]
faults: [back-off-deadline]
model:
  main:
    flows:
      - start -> a -> b -> end
      - late -> chase -> late_end
    nodes:
      a: {mode: job, job_policy: {retries: 1, waits: [90]}}
      late: {attached_to: a, trigger: timer PT1M}
steps:
  - start: main
  - fail: a
  - advance: 600
    see: {work: [chase], incidents: []}
