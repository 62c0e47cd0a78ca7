title: A message goes to the one that has waited longest
clauses:
- EVENT-10
cut_from: event/a-message-goes-to-the-one-that-has-waited-longest
model:
  main:
    flows:
    - start -> fork
    - fork -> a
    - a -> newer
    - newer -> b
    - b -> end
    - fork -> older
    - older -> c
    - c -> end
    nodes:
      newer: {type: catch, trigger: {type: message, name: paid}}
      older: {type: receive, trigger: {name: paid}}
      start: {type: start}
      fork: {type: parallel}
      a: {type: task}
      b: {type: task}
      end: {type: end}
      c: {type: task}
steps:
- start: main
- complete: a
- message: paid
  see: {work: [{node: c}]}
