title: A child's error end is an incident at the call
clauses:
- CALL-1
faults:
- call-boundary
- error-misrouted
cut_from: call/a-childs-error-end-is-an-incident-at-the-call
model:
  main:
    flows:
    - start -> call
    - call -> end
    nodes:
      call: {type: call, callee: child}
      start: {type: start}
      end: {type: end}
  child:
    flows:
    - child_start -> a
    - a -> child_end
    nodes:
      child_end: {type: end, result: {type: error}}
      child_start: {type: start}
      a: {type: task}
steps:
- start: main
- complete: child/a
  see: {incidents: [{node: call, state: open}]}
