title: Retrying a sequence's completion condition neither repeats a sub-process nor starts one
clauses: [SECTION-3]
faults: [wrong-retry-unit, iteration-identity]
model:
  main:
    flows: [start -> batch -> report -> end]
    nodes:
      batch:
        flows: [batch_start -> pick -> pack -> batch_end]
        loop: {count: =2, sequential: true, completion_condition: "=assert(null, false)"}
steps:
  - start: main
  - complete: pick
  - complete: pack
    see: {unclosed: [batch open], work: []}
  - retry: batch
    see: {unclosed: [batch open], work: []}
  - retry: batch
    see: {unclosed: [batch open], work: []}
