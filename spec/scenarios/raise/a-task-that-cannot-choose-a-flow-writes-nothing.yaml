title: A task that cannot choose a flow writes nothing
clauses: [RAISE-19]
model:
  main:
    flows:
      - start -> a
      - a -> b -> end if =size = 1
steps:
  - start: main
  - complete: a
    variables: {size: 2}
    see: {unclosed: [{at: a, cause_class: expression}], variables: {size: (missing)}}
  - retry: a
    see: {work: [a]}
  - complete: a
    variables: {size: 1}
    see: {work: [b], variables: {size: 1}}
