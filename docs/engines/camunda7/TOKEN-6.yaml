title: 'this does not hold at "a": a token is in the state incident only at a node that has an unclosed
  one'
clauses:
- TOKEN-6
invariant: incident_tokens_have_incidents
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
