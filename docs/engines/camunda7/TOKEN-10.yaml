title: A terminate end stops tracks that have only just begun
clauses:
- TOKEN-10
cut_from: token/a-terminate-end-stops-tracks-that-have-only-just-begun
model:
  main:
    flows:
    - start -> stop_end
    nodes:
      stop_end: {type: end, result: {type: terminate}}
      start: {type: start}
steps:
- start: main
  see: {status: terminated}
