title: 'this does not hold at "a": an interrupting timer boundary takes its activity''s token when it
  falls due'
clauses:
- BOUNDARY-5
invariant: time_limits_interrupt
model:
  main:
    flows:
    - start -> a
    - a -> end
    - late -> late_end
    nodes:
      a: {type: task, mode: job, outputs: [{target: x, source: '=assert(null, false)'}], job_policy: {
          retries: 0}}
      late: {type: boundary, attached_to: a, trigger: {type: timer, when: PT1M}}
      start: {type: start}
      end: {type: end}
      late_end: {type: end}
steps:
- start: main
- advance: 60
