title: A compensation event maps its outputs after its handlers have run
clauses:
- RAISE-13
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: call2}
    - {id: main_flow_2, source: call2, target: compensate2}
    nodes:
      start: {type: start}
      call2: {type: call, callee: call2_process, compensated_by: undo_call2}
      undo_call2: {type: task, mode: in_process, for_compensation: true}
      compensate2: {type: end, outputs: [{target: level, source: '=assert(null, false)'}], result: {type: compensate}}
  call2_process:
    flows:
    - {id: call2_process_flow_1, source: call2_start, target: call2_process_end}
    nodes:
      call2_start: {type: start}
      call2_process_end: {type: end}
steps:
- start: main
