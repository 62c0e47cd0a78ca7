title: A task that cannot choose a flow writes nothing
clauses:
- RAISE-19
cut_from: raise/a-task-that-cannot-choose-a-flow-writes-nothing
model:
  main:
    flows:
    - start -> a
    - {id: a_to_end, source: a, target: end, condition: =size = 1}
    nodes:
      start: {type: start}
      a: {type: task, mode: job, job_policy: {retries: 0}}
      end: {type: end}
steps:
- start: main
- complete: a
  see: {variables: {size: (missing)}}
