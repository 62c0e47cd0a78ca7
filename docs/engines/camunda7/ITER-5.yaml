title: A sequence keeps the items that it began with
clauses:
- ITER-5
faults:
- iteration-identity
cut_from: iter/a-sequence-keeps-the-items-that-it-began-with
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, loop: {type: multi_instance, sequential: true, collection: =items, item: item},
        job_policy: {retries: 0}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
  variables: {items: [x, y]}
- complete: a
  variables: {items: [p, q]}
  see: {work: [{node: a, variables: {item: y}}]}
