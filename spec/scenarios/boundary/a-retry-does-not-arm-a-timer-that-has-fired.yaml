title: A retry does not arm a timer that has fired
clauses: [BOUNDARY-3]
faults: [wrong-retry-unit]
model:
  main:
    flows:
      - start -> a -> b -> end
      - late -> chase -> late_end
    nodes:
      late: {attached_to: a, trigger: timer PT1M, interrupting: false}
steps:
  - start: main
  - advance: 60
    BOUNDARY-5: {work: [a, chase]}
  - fail: a
  - retry: a
  - advance: 600
    see: {work: [a, chase]}
