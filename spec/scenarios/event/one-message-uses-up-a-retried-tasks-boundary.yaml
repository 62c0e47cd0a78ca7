title: A retried task's message boundary listens once
clauses: [EVENT-4]
faults: [wrong-retry-unit]
model:
  main:
    flows:
      - start -> a -> b -> end
      - withdrawn -> refund -> withdrawn_end
    nodes:
      withdrawn: {attached_to: a, trigger: message withdraw}
steps:
  - start: main
  - fail: a
  - retry: a
  - message: withdraw
    EVENT-1: {refused: false}
    see: {work: [refund]}
  - message: withdraw
    see: {refused: either, work: [refund]}
