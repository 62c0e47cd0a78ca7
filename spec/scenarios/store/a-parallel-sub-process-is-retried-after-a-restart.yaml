title: A failed iteration of a parallel sub-process is retried after a restart, and is not skipped
clauses: [STORE-3]
faults: [iteration-identity, closed-but-stuck]
model:
  main:
    flows: [start -> batch -> report -> end]
    nodes:
      batch: {flows: [batch_start -> pack -> batch_end], loop: {count: =2}}
steps:
  - start: main
    given: {work: [pack, pack]}
  - complete: pack
  - fail: pack
    ITER-9: {unclosed: [pack]}
  - restart:
    see: {unclosed: [pack open], work: []}
  - retry: pack
    see: {work: [pack]}
  - complete: pack
    see: {unclosed: [], work: [report]}
