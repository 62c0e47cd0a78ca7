title: An activity that a boundary cancels does not run its output mapping
clauses: [BOUNDARY-5]
model:
  main:
    flows:
      - start -> a -> b -> end
      - late -> chase -> late_end
    nodes:
      a: {outputs: {x: "=assert(null, false)"}}
      late: {attached_to: a, trigger: timer PT1M}
steps:
  - start: main
  - advance: 60
    see: {work: [chase], incidents: []}
