title: A scope that cannot arm leaves its first node's boundaries unarmed
clauses:
- EVENT-1
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: when_timer_start, target: when_timer_end}
    - {id: main_flow_2, source: call, target: main_end}
    - {id: main_flow_3, source: on_message, target: main_end}
    nodes:
      call: {type: task, mode: in_process}
      on_message: {type: boundary, attached_to: call, trigger: {type: message, name: paid}}
      when_timer: {type: sub_process, triggered_by_event: true}
      when_timer_start: {type: start, scope: when_timer, trigger: {type: timer, when: '=assert(null, false)'}}
      when_timer_end: {type: end, scope: when_timer}
      main_end: {type: end}
steps:
- start: main
