title: An uncaught error stays at the node that threw it
clauses: [RAISE-3]
faults: [error-misrouted]
model:
  main:
    flows: [start -> sub -> end]
    nodes:
      sub: {flows: [sub_start -> a -> sub_end]}
steps:
  - start: main
  - throw: a
    code: FRAUD
    see: {incidents: [a open]}
