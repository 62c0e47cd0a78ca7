title: An error boundary overtakes the incident of another iteration
clauses: [BOUNDARY-2]
faults: [orphan-incident]
model:
  main:
    flows:
      - start -> a -> b -> end
      - declined -> refund -> declined_end
    nodes:
      a: {loop: {count: =3}}
      declined: {attached_to: a, trigger: error DECLINED}
steps:
  - start: main
    given: {work: [a, a, a]}
  - fail: a
    JOB-7: {work: [a, a]}
  - throw: a
    code: DECLINED
    see: {incidents: [a overtaken], work: [refund]}
