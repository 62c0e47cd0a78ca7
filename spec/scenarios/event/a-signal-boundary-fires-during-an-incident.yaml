title: A signal boundary fires during an incident, and leaves it as it is
clauses: [EVENT-1]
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
  - signal: alarm
    see: {refused: false, work: [note], unclosed: [a open]}
