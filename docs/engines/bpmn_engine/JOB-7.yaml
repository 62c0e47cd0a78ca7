title: A catch-all does not take a technical failure
clauses:
- JOB-7
faults:
- error-misrouted
cut_from: job/a-catch-all-does-not-take-a-technical-failure
model:
  main:
    flows:
    - start -> a
    - a -> end
    - caught -> caught_end
    nodes:
      caught: {type: boundary, attached_to: a, trigger: {type: error}}
      start: {type: start}
      a: {type: task}
      end: {type: end}
      caught_end: {type: end}
steps:
- start: main
- fail: a
  see: {incidents: [{node: a, state: open}]}
