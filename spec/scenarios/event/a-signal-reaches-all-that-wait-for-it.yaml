title: A signal reaches all that wait for it
clauses: [EVENT-10]
model:
  main:
    flows:
      - start -> fork -> a -> end
      - fork -> alarm -> b -> end
      - heard -> note -> heard_end
    nodes:
      alarm: {trigger: signal alarm}
      heard: {attached_to: a, trigger: signal alarm, interrupting: false}
steps:
  - start: main
  - fail: a
  - signal: alarm
    see: {work: [b, note], incidents: [a open]}
