title: 'this does not hold: a restart offers the same work again, and keeps the status, variables and
  tokens'
clauses:
- STORE-4
invariant: restarts_cost_nothing
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: in_process, loop: {type: multi_instance, count: =size}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
  variables: {size: 3}
- complete: main/a#0
  variables: {size: 0}
- restart: null
