title: 'this does not hold at "ship": a token is in the state incident only at a node that has an unclosed
  one'
clauses:
- TOKEN-6
invariant: incident_tokens_have_incidents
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
