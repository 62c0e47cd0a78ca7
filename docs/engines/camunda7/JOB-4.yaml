title: A job that kills its workers ends as an incident
clauses:
- JOB-4
faults:
- lock-expiry
- budget-arithmetic
cut_from: job/a-job-that-kills-its-workers-ends-as-an-incident
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, job_policy: {retries: 0, waits: [10]}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- expire: a
  see: {work: []}
