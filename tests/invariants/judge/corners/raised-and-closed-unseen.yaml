title: A child that fails, is retried at once and completes leaves no unclosed incident
clauses:
- JOB-7
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: call}
    - {id: main_flow_2, source: call, target: main_end}
    nodes:
      start: {type: start}
      call: {type: call, callee: call_process, loop: {type: multi_instance, collection: =items, output_element: '=assert(null,
            false)', output_collection: results}, incident_policy: {retries: 1, waits: [0.0]}}
      main_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: call_start, target: call2}
    - {id: call_process_flow_2, source: call2, target: call_process_end}
    - {id: call_process_flow_3, source: on_error, target: call_process_end}
    nodes:
      call_start: {type: start}
      call2: {type: call, callee: call2_process}
      on_error: {type: boundary, attached_to: call2, trigger: {type: error}}
      call_process_end: {type: end}
  call2_process:
    flows:
    - {id: call2_process_flow_1, source: call2_start, target: charge}
    - {id: call2_process_flow_2, source: charge, target: call2_process_end}
    nodes:
      call2_start: {type: start}
      charge: {type: task, mode: in_process, loop: {type: multi_instance, collection: =items}}
      call2_process_end: {type: end}
steps:
- start: main
  variables: {items: [f, g]}
- throw: call2_process/charge
  code: E1
  variables: {items: []}
- fail: call2_process/charge
  message: charge failed at 0
