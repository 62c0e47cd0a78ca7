title: 'this does not hold at "ship": an interrupting timer boundary takes its activity''s token when
  it falls due'
clauses:
- BOUNDARY-5
invariant: time_limits_interrupt
model:
  main:
    flows:
    - start -> ship
    - on_timer -> end
    - ship -> end2
    nodes:
      start: {type: start}
      ship: {type: task, mode: user, outputs: [{target: kept, source: '=assert(null, false)'}]}
      on_timer: {type: boundary, attached_to: ship, trigger: {type: timer, when: PT2M}}
      end: {type: end}
      end2: {type: end}
steps:
- start: main
- advance: 120.0
