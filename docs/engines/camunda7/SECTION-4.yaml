title: An activity has one incident of its own
clauses:
- SECTION-4
faults:
- duplicate-or-merged-incident
cut_from: section/an-activity-has-one-incident-of-its-own
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, loop: {type: multi_instance, count: =2, completion_condition: =enough},
        job_policy: {retries: 0}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- complete: a
  see: {work: [{node: a}]}
