title: A missing or mistyped collection has no section
clauses:
- SECTION-4
faults:
- silent-stall
cut_from: section/a-missing-or-mistyped-collection-has-no-section
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, loop: {type: multi_instance, collection: =items}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
  see: {unclosed: [{node: a, state: open, cause_class: expression, iteration: null}]}
