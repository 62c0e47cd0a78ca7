title: A caught error cancels every iteration
clauses: [ITER-10]
faults: [error-misrouted, orphan-incident]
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
  - throw: a
    code: DECLINED
    see: {incidents: [], work: [refund]}
