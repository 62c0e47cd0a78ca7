title: A scope that cannot arm fails before its first node's iterations
clauses:
- SECTION-1
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: when_timer_start, target: when_timer_end}
    - {id: main_flow_2, source: charge, target: main_end}
    nodes:
      charge: {type: task, mode: in_process, loop: {type: standard, condition: =again, maximum: 3}}
      when_timer: {type: sub_process, triggered_by_event: true}
      when_timer_start: {type: start, scope: when_timer, trigger: {type: timer, when: '=assert(null, false)'}}
      when_timer_end: {type: end, scope: when_timer}
      main_end: {type: end}
steps:
- start: main
