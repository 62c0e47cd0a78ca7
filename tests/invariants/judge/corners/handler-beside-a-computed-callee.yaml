title: A handler runs in a model whose calls cannot be unfolded
clauses:
- ACT-12
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: fork2}
    - {id: main_flow_2, source: fork2, target: await_message}
    - {id: main_flow_3, source: await_message, target: call2}
    - {id: main_flow_4, source: call2, target: fork2_1_end}
    - {id: main_flow_5, source: fork2, target: ship}
    - {id: main_flow_6, source: ship, target: fork2_2_end}
    nodes:
      start: {type: start}
      fork2: {type: parallel}
      await_message: {type: catch, trigger: {type: message, name: changed}}
      call2: {type: call, callee: '=assert(null, false)'}
      fork2_1_end: {type: end}
      ship: {type: task, mode: in_process, compensated_by: undo_ship}
      undo_ship: {type: task, mode: job, for_compensation: true, job_policy: {retries: 0, waits: [30.0]}}
      fork2_2_end: {type: end}
  call2_process:
    flows:
    - {id: call2_process_flow_1, source: call2_start, target: call2_process_end}
    nodes:
      call2_start: {type: start}
      call2_process_end: {type: end}
steps:
- start: main
- complete: main/ship
- cancel: null
  compensate: true
