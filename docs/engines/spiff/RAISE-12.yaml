title: A gateway's condition fails until its data is mended
clauses:
- RAISE-12
faults:
- silent-stall
- wrong-retry-unit
cut_from: raise/a-gateways-condition-fails-until-its-data-is-mended
model:
  main:
    flows:
    - start -> a
    - a -> choice
    - {id: choice_to_end, source: choice, target: end, condition: =flag}
    - {id: choice_to_end_2, source: choice, target: end, default: true}
    nodes:
      start: {type: start}
      a: {type: task}
      choice: {type: exclusive}
      end: {type: end}
steps:
- start: main
- complete: a
  see: {incidents: [{node: choice, state: open, cause_class: expression}]}
