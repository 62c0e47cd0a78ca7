title: An inclusive join fires when the incident is overtaken
clauses:
- TOKEN-12
faults:
- closed-but-stuck
cut_from: token/an-inclusive-join-fires-when-the-incident-is-overtaken
model:
  main:
    flows:
    - start -> fork
    - fork -> a
    - a -> join
    - join -> after
    - after -> end
    - fork -> join
    - late -> late_end
    nodes:
      join: {type: inclusive}
      late: {type: boundary, attached_to: a, trigger: {type: timer, when: PT1M}}
      start: {type: start}
      fork: {type: parallel}
      a: {type: task, mode: job, job_policy: {retries: 0}}
      after: {type: task, mode: job, job_policy: {retries: 0}}
      end: {type: end}
      late_end: {type: end}
steps:
- start: main
- advance: 60
  see: {work: [{node: after}]}
