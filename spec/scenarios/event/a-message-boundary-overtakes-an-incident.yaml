title: A message boundary overtakes an incident
clauses: [EVENT-1, EVENT-10]
faults: [orphan-incident]
model:
  main:
    flows:
      - start -> a -> b -> end
      - withdrawn -> refund -> withdrawn_end
    nodes:
      withdrawn: {attached_to: a, trigger: message withdraw}
steps:
  - start: main
  - fail: a
  - message: withdraw
    see: {refused: false, work: [refund], incidents: [a overtaken]}
  - message: withdraw
    EVENT-10: {refused: true, unchanged: true}
