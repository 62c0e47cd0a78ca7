title: One signal fires a retried task's boundary once
clauses: [EVENT-4]
faults: [wrong-retry-unit]
model:
  main:
    flows:
      - start -> a -> b -> end
      - heard -> note -> heard_end
    nodes:
      heard: {attached_to: a, trigger: signal alarm, interrupting: false}
steps:
  - start: main
  - fail: a
  - retry: a
  - signal: alarm
    EVENT-1: {refused: false, work: [note, ...]}
    see: {work: [a, note]}
