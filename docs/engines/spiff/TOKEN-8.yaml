title: A fatal failure elsewhere overtakes
clauses:
- TOKEN-8
faults:
- orphan-incident
cut_from: token/a-fatal-failure-elsewhere-overtakes
model:
  main:
    flows:
    - start -> fork
    - fork -> a
    - a -> end
    - fork -> b
    - b -> bad_end
    nodes:
      bad_end: {type: end, result: {type: error}}
      start: {type: start}
      fork: {type: parallel}
      a: {type: task}
      end: {type: end}
      b: {type: task}
steps:
- start: main
- fail: a
- complete: b
  see: {incidents: [{node: a, state: overtaken}]}
