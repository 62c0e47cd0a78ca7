title: 'this does not hold: an instance never completes while one of its incidents is unclosed'
clauses:
- TOKEN-5
invariant: no_completion_with_open_incidents
model:
  main:
    flows:
    - start -> fork
    - fork -> a
    - a -> end
    - fork -> b
    - b -> stop_end
    nodes:
      stop_end: {type: end, result: {type: terminate}}
      start: {type: start}
      fork: {type: parallel}
      a: {type: task, mode: in_process}
      end: {type: end}
      b: {type: task, mode: in_process}
steps:
- start: main
- fail: main/a
- complete: main/b
