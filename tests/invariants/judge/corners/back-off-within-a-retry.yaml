title: A job that backs off within a retried call is no new raise
clauses:
- RETRY-3
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: call}
    - {id: main_flow_2, source: call, target: main_end}
    nodes:
      start: {type: start}
      call: {type: call, callee: call_process, incident_policy: {retries: 1, waits: [0.0]}}
      main_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: call_start, target: both}
    - {id: call_process_flow_2, source: both, target: charge}
    - {id: call_process_flow_3, source: charge, target: both_1_end}
    - {id: call_process_flow_4, source: both, target: ship}
    - {id: call_process_flow_5, source: ship, target: both_2_end}
    nodes:
      call_start: {type: start}
      both: {type: parallel}
      charge: {type: task, mode: in_process}
      both_1_end: {type: end}
      ship: {type: task, mode: job}
      both_2_end: {type: end}
steps:
- start: main
- fail: call_process/ship
- fail: call_process/charge
  message: charge failed at 0
- fail: call_process/ship
  message: ship failed at 0
- advance: 21.5
