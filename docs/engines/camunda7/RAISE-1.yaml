title: A failing output mapping is an incident
clauses:
- RAISE-1
faults:
- silent-stall
cut_from: raise/a-failing-output-mapping-is-an-incident
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, outputs: [{target: x, source: '=assert(null, false)'}], job_policy: {
          retries: 0}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- complete: a
  see: {status: active}
