title: A child that fails and is retried at once is another child
clauses:
- RAISE-6
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: call}
    - {id: main_flow_2, source: call, target: main_end}
    nodes:
      start: {type: start}
      call: {type: call, callee: call_process, incident_policy: {retries: 2, waits: [120.0, 0.0]}}
      main_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: call_start, target: call2}
    - {id: call_process_flow_2, source: call2, target: call_process_end}
    nodes:
      call_start: {type: start}
      call2: {type: call, callee: call2_process, outputs: [{target: level, source: '=assert(null, false)'}]}
      call_process_end: {type: end}
  call2_process:
    flows:
    - {id: call2_process_flow_1, source: call2_start, target: charge}
    - {id: call2_process_flow_2, source: charge, target: compensate}
    nodes:
      call2_start: {type: start}
      charge: {type: task, mode: in_process, compensated_by: undo_charge}
      undo_charge: {type: task, mode: in_process, for_compensation: true}
      compensate: {type: end, result: {type: compensate}}
steps:
- start: main
- complete: call2_process/charge
- fail: call2_process/undo_charge
  message: undo_charge failed at 0
- retry: call
- complete: call2_process/charge
- complete: call2_process/undo_charge
