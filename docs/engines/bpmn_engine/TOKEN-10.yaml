title: 'this does not hold: an ended instance has no unclosed incident, no work and no token'
clauses:
- TOKEN-8
invariant: ended_instances_have_nothing_left
model:
  main:
    flows:
    - start -> fork
    - fork -> stop_end
    - fork -> a
    - a -> end
    nodes:
      stop_end: {type: end, result: {type: terminate}}
      start: {type: start}
      fork: {type: parallel}
      a: {type: task, mode: in_process}
      end: {type: end}
steps:
- start: main
