title: A loop condition that is null has failed, until its data is mended
clauses: [SECTION-4]
faults: [wrong-retry-unit]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {loop: {type: standard, condition: =again}}
steps:
  - start: main
  - complete: a
    see:
      unclosed: [{at: a, cause_class: expression, iteration: {completed: 1, ordinal: null}}]
      work: []
  - retry: a
    variables: {again: false}
    ACT-7: {unclosed: []}
    see: {work: [b]}
