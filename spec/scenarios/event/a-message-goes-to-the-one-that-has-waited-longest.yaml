title: A message goes to the one that has waited longest
clauses: [EVENT-10]
model:
  main:
    flows:
      - start -> fork -> a -> newer -> b -> end
      - fork -> older -> c -> end
    nodes:
      newer: {trigger: message paid}
      older: {type: receive, trigger: message paid}
steps:
  - start: main
  - complete: a
  - message: paid
    see: {work: [c]}
  - message: paid
    see: {work: [b, c]}
