title: 'this does not hold at "a": when an in-process task fails, an incident is raised at it'
clauses:
- RAISE-1
invariant: failed_tasks_raise_an_incident
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: in_process}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- fail: main/a
