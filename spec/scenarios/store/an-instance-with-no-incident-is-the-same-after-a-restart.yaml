title: An instance with no incident is the same after a restart
clauses: [STORE-4]
model:
  main:
    flows: [start -> a -> b -> end]
steps:
  - start: main
  - complete: a
    variables: {receipt: r1}
  - restart:
    see: {unchanged: true}
  - complete: b
    see: {status: completed}
  - restart:
    see: {unchanged: true}
