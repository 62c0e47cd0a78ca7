title: A failing output mapping writes nothing
clauses:
- RAISE-13
cut_from: raise/a-failing-output-mapping-writes-nothing
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, outputs: [{target: good, source: =1}, {target: bad, source: '=assert(null,
              false)'}], job_policy: {retries: 0}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- complete: a
  see: {variables: {receipt: (missing), good: (missing)}}
