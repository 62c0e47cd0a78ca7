title: A child's event sub-process does not see its caller's variables
clauses:
- RAISE-1
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: call}
    - {id: main_flow_2, source: call, target: main_end}
    nodes:
      start: {type: start}
      call: {type: call, callee: call_process, pass_all: false}
      main_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: when_timer_start, target: when_timer_end}
    - {id: call_process_flow_2, source: call_start, target: call_process_end}
    nodes:
      call_start: {type: start}
      when_timer: {type: sub_process, triggered_by_event: true}
      when_timer_start: {type: start, scope: when_timer, trigger: {type: timer, when: =wait}}
      when_timer_end: {type: end, scope: when_timer}
      call_process_end: {type: end}
steps:
- start: main
  variables: {wait: PT30S}
