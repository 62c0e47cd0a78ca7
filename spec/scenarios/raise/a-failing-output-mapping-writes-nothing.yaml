title: A failing output mapping writes nothing
clauses: [RAISE-13]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a: {outputs: {good: =1, bad: "=assert(null, false)"}}
steps:
  - start: main
  - complete: a
    variables: {receipt: r1}
    see:
      unclosed: [a]
      variables: {receipt: (missing), good: (missing)}
  - retry: a
    see: {work: [a]}
