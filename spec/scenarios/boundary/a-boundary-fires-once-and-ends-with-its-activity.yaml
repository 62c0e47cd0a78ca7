title: A boundary fires at its time, and is silent once its activity has ended
clauses: [BOUNDARY-5]
model:
  main:
    flows:
      - start -> a -> b -> end
      - early -> remind -> early_end
      - late -> chase -> late_end
    nodes:
      early: {attached_to: a, trigger: timer PT1M, interrupting: false}
      late: {attached_to: a, trigger: timer PT2M}
steps:
  - start: main
  - advance: 59
    see: {work: [a]}
  - advance: 1
    see: {work: [a, remind]}
  - complete: a
  - advance: 600
    see: {work: [b, remind]}
