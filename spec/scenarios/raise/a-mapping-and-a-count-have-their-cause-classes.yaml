title: A failed mapping is a data flow failure, and a failed count is an expression failure
clauses: [RAISE-17]
model:
  main:
    flows:
      - start -> first -> fork -> a -> end
      - fork -> b -> end
      - fork -> bystander -> end
    nodes:
      a: {inputs: {x: "=assert(null, false)"}}
      b: {loop: {count: "=assert(null, false)"}}
steps:
  - start: main
  - complete: first
    RAISE-1: {unclosed: [a, ...]}
    SECTION-2: {unclosed: [a, b]}
  - complete: bystander
    see: {unclosed: [{at: a, cause_class: data_flow}, {at: b, cause_class: expression}]}
