title: A message goes to the one that has waited longest
clauses:
- EVENT-10
cut_from: event/a-message-goes-to-the-one-that-has-waited-longest
model:
  main:
    flows:
    - start -> fork
    - fork -> a
    - a -> newer
    - newer -> end
    - fork -> older
    - older -> c
    - c -> end
    nodes:
      newer: {type: catch, trigger: {type: message, name: paid}}
      older: {type: receive, trigger: {name: paid}}
      start: {type: start}
      fork: {type: parallel}
      a: {type: task, mode: job, job_policy: {retries: 0}}
      end: {type: end}
      c: {type: task, mode: job, job_policy: {retries: 0}}
steps:
- start: main
- complete: a
- message: paid
  see: {work: [{node: c}]}
