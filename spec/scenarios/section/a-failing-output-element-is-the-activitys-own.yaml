title: A failing output element is the activity's own
clauses: [SECTION-7]
faults: [silent-stall]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a:
        loop:
          count: =2
          sequential: true
          output_element: "=assert(null, false)"
          output_collection: results
steps:
  - start: main
  - complete: a
    see:
      unclosed: [{at: a, iteration: {completed: 1, ordinal: null}}]
      work: []
  - retry: a
    see: {unclosed: [a open], work: []}
