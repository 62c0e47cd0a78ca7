title: An escalation from a child overtakes what it cancels
clauses:
- EVENT-6
faults:
- orphan-incident
cut_from: event/an-escalation-from-a-child-overtakes-what-it-cancels
model:
  main:
    flows:
    - start -> sub
    - sub -> end
    - late -> chase
    - chase -> late_end
    - sub_start -> fork
    - fork -> a
    - a -> sub_end
    - fork -> call
    - call -> sub_end
    nodes:
      sub: {type: sub_process}
      call: {type: call, callee: child, scope: sub}
      sub_start: {type: start, scope: sub}
      fork: {type: parallel, scope: sub}
      a: {type: task, scope: sub}
      sub_end: {type: end, scope: sub}
      late: {type: boundary, attached_to: sub, trigger: {type: escalation}}
      start: {type: start}
      end: {type: end}
      chase: {type: task}
      late_end: {type: end}
  child:
    flows:
    - child_start -> check
    - check -> warn
    - warn -> child_end
    nodes:
      warn: {type: throw, result: {type: escalation}}
      child_start: {type: start}
      check: {type: task}
      child_end: {type: end}
steps:
- start: main
- fail: a
- complete: child/check
  see: {incidents: [{node: a, state: overtaken}]}
