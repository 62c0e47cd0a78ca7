title: A failing collection has no ordinal
clauses:
- SECTION-2
faults:
- silent-stall
cut_from: section/a-failing-collection-has-no-ordinal
model:
  main:
    flows:
    - start -> a
    - a -> b
    - b -> end
    nodes:
      b: {type: task, loop: {type: multi_instance, collection: '=assert(null, false)'}}
      start: {type: start}
      a: {type: task}
      end: {type: end}
steps:
- start: main
- complete: a
  see: {incidents: [{node: b, state: open, ordinal: null}]}
