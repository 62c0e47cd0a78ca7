title: Retrying a call starts its child from the beginning
clauses:
- CALL-3
faults:
- call-boundary
cut_from: call/retrying-a-call-starts-its-child-from-the-beginning
model:
  main:
    flows:
    - start -> call
    - call -> end
    nodes:
      call: {type: call, callee: child}
      start: {type: start}
      end: {type: end}
  child:
    flows:
    - child_start -> a
    - a -> b
    - b -> child_end
    nodes:
      child_start: {type: start}
      a: {type: task, mode: job, job_policy: {retries: 0}}
      b: {type: task, mode: job, job_policy: {retries: 0}}
      child_end: {type: end}
steps:
- start: main
- complete: child/a
- fail: child/b
- retry: call
  see: {work: [{process: child, node: a}]}
