title: A failing task is a task error
clauses: [RAISE-17]
model:
  main:
    flows: [start -> a -> end]
    nodes:
      a: {mode: in_process}
steps:
  - start: main
  - fail: a
    see: {incidents: [{at: a, cause_class: task_error}]}
