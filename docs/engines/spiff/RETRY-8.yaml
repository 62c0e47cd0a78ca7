title: A retry under way keeps its incident
clauses:
- RETRY-7
faults:
- views-disagree
cut_from: retry/a-retry-under-way-keeps-its-incident
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      start: {type: start}
      a: {type: task}
      end: {type: end}
steps:
- start: main
- fail: a
- retry: a
  see: {incidents: [{node: a, state: retrying}]}
