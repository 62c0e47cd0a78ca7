title: A join takes one token from each flow
clauses:
- TOKEN-9
cut_from: token/a-join-takes-one-token-from-each-flow
model:
  main:
    flows:
    - start -> fork
    - fork -> a
    - a -> join
    - join -> after
    - after -> end
    - fork -> a
    - fork -> b
    - b -> join
    nodes:
      start: {type: start}
      fork: {type: parallel}
      a: {type: task, mode: job, job_policy: {retries: 0}}
      join: {type: parallel}
      after: {type: task, mode: job, job_policy: {retries: 0}}
      end: {type: end}
      b: {type: task, mode: job, job_policy: {retries: 0}}
steps:
- start: main
- complete: a
- complete: a
  see: {work: [{node: b}]}
