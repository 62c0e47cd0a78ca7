title: A message boundary overtakes an incident
clauses:
- EVENT-1
- EVENT-10
faults:
- orphan-incident
cut_from: event/a-message-boundary-overtakes-an-incident
model:
  main:
    flows:
    - start -> a
    - a -> end
    - withdrawn -> refund
    - refund -> withdrawn_end
    nodes:
      withdrawn: {type: boundary, attached_to: a, trigger: {type: message, name: withdraw}}
      start: {type: start}
      a: {type: task}
      end: {type: end}
      refund: {type: task}
      withdrawn_end: {type: end}
steps:
- start: main
- fail: a
- message: withdraw
  see: {incidents: [{node: a, state: overtaken}]}
