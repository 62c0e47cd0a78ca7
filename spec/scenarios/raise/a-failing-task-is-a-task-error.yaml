title: A failing in-process task is a task error
clauses: [RAISE-17]
model:
  main:
    flows: [start -> fork -> a -> end, fork -> bystander -> end]
    nodes:
      a: {mode: in_process}
steps:
  - start: main
  - fail: a
  - complete: bystander
    see: {incidents: [{at: a, cause_class: task_error}]}
