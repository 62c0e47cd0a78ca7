title: A failing count starts no sub-process
clauses:
- SECTION-2
faults:
- silent-stall
cut_from: section/a-failing-count-starts-no-sub-process
model:
  main:
    flows:
    - start -> first
    - first -> sub
    - sub -> end
    nodes:
      sub: {type: task, mode: in_process, loop: {type: multi_instance, count: '=assert(null, false)'}}
      start: {type: start}
      first: {type: task}
      end: {type: end}
steps:
- start: main
- complete: first
  see: {incidents: [{node: sub, state: open}]}
