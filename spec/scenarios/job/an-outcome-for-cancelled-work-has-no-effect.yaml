title: An outcome for cancelled work has no effect
clauses: [JOB-3]
model:
  main:
    flows:
      - start -> a -> b -> end
      - late -> chase -> late_end
    nodes:
      late: {attached_to: a, trigger: timer PT1M}
steps:
  - start: main
    given: {work: [{at: a, id: $cancelled}]}
  - advance: 60
    BOUNDARY-5: {work: [chase]}
  - complete: $cancelled
    variables: {late: true}
    see: {refused: either, unchanged: true, work: [chase]}
