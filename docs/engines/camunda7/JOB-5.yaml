title: A job has three tries by default
clauses:
- JOB-5
faults:
- budget-arithmetic
cut_from: job/a-job-has-three-executions-by-default
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- fail: a
  see: {work: []}
