title: A timer cancels a sub-process and its child
clauses: [BOUNDARY-5]
faults: [call-boundary]
model:
  main:
    flows:
      - start -> sub -> end
      - late -> chase -> late_end
    nodes:
      sub: {flows: [sub_start -> call -> sub_end], nodes: {call: {callee: child}}}
      late: {attached_to: sub, trigger: timer PT1M}
  child:
    flows: [start -> a -> end]
steps:
  - start: main
  - advance: 60
    see: {work: [main/chase], incidents: []}
