title: Boundaries tick while the inputs fail
clauses:
- RAISE-14
faults:
- wrong-retry-unit
cut_from: raise/boundaries-tick-while-the-inputs-fail
model:
  main:
    flows:
    - start -> a
    - a -> end
    - late -> chase
    - chase -> late_end
    nodes:
      a: {type: task, mode: job, inputs: [{target: x, source: '=assert(null, false)'}], job_policy: {
          retries: 0}}
      late: {type: boundary, attached_to: a, trigger: {type: timer, when: PT1M}}
      start: {type: start}
      end: {type: end}
      chase: {type: task, mode: job, job_policy: {retries: 0}}
      late_end: {type: end}
steps:
- start: main
- advance: 40
- retry: a
- advance: 20
  see: {work: [{node: chase}]}
