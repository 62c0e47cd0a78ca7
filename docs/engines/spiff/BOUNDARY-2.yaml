title: A timer overtakes an open incident
clauses:
- BOUNDARY-2
- BOUNDARY-1
faults:
- orphan-incident
cut_from: boundary/a-timer-overtakes-an-open-incident
model:
  main:
    flows:
    - start -> a
    - a -> end
    - late -> chase
    - chase -> late_end
    nodes:
      late: {type: boundary, attached_to: a, trigger: {type: timer, when: PT1M}}
      start: {type: start}
      a: {type: task}
      end: {type: end}
      chase: {type: task}
      late_end: {type: end}
steps:
- start: main
- fail: a
- advance: 60
  see: {incidents: [{node: a, state: overtaken}]}
