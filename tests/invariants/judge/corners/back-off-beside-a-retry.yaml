title: One ordinal's job comes back as another ordinal is retried
clauses:
- BOUNDARY-3
invariant: agrees_with_the_reference
incident_policy: {retries: 1, waits: [120.0]}
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: call}
    - {id: main_flow_2, source: call, target: main_end}
    - {id: main_flow_3, source: on_timer, target: main_end}
    nodes:
      start: {type: start}
      call: {type: call, callee: call_process, loop: {type: multi_instance, count: =size, output_element: '=assert(null,
            false)', output_collection: results}}
      on_timer: {type: boundary, attached_to: call, trigger: {type: timer, when: R2/PT1M, form: cycle},
        interrupting: false}
      main_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: call_start, target: charge}
    - {id: call_process_flow_2, source: charge, target: call_process_end}
    nodes:
      call_start: {type: start}
      charge: {type: task, mode: job, outputs: [{target: flag, source: '=assert(null, false)'}], job_policy: {
          retries: 1, waits: [30.0]}}
      call_process_end: {type: end}
steps:
- start: main
  variables: {size: 2}
- fail: call_process/charge#0
  message: charge failed at 451
- complete: call_process/charge#1
- advance: 481.0
