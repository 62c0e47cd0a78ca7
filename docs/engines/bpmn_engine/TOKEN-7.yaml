title: 'this does not hold at "a": a BPMN error that nothing catches is an incident at the task that threw
  it'
clauses:
- RAISE-3
invariant: uncaught_errors_raise_an_incident
model:
  main:
    flows:
    - start -> sub
    - sub -> end
    - sub_start -> a
    - a -> sub_end
    nodes:
      sub: {type: sub_process}
      sub_start: {type: start, scope: sub}
      a: {type: task, mode: in_process, scope: sub}
      sub_end: {type: end, scope: sub}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- throw: main/a
  code: FRAUD
