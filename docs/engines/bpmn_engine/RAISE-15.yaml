title: A matching code beats a catch-all
clauses:
- RAISE-15
faults:
- error-misrouted
cut_from: raise/a-matching-code-beats-a-catch-all
model:
  main:
    flows:
    - start -> a
    - a -> end
    - any -> apologise
    - apologise -> any_end
    - declined -> refund
    - refund -> declined_end
    nodes:
      any: {type: boundary, attached_to: a, trigger: {type: error}}
      declined: {type: boundary, attached_to: a, trigger: {type: error, code: DECLINED}}
      start: {type: start}
      a: {type: task}
      end: {type: end}
      apologise: {type: task}
      any_end: {type: end}
      refund: {type: task}
      declined_end: {type: end}
steps:
- start: main
- throw: a
  code: DECLINED
  see: {work: [{node: refund}]}
