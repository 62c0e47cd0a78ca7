title: A boundary clears an iteration's dead letter, which may look like its activity's own
clauses:
- ACT-9
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: charge}
    - {id: main_flow_2, source: charge, target: call}
    - {id: main_flow_3, source: on_message, target: compensate}
    - {id: main_flow_4, source: call, target: main_end}
    nodes:
      start: {type: start}
      charge: {type: task, mode: in_process}
      call: {type: call, callee: call_process, loop: {type: multi_instance, count: =size}, compensated_by: undo_call,
        arguments: [{target: flag, source: '=assert(null, false)'}]}
      undo_call: {type: task, mode: job, for_compensation: true, job_policy: {retries: 0}}
      on_message: {type: boundary, attached_to: call, trigger: {type: message, name: paid}}
      compensate: {type: end, result: {type: compensate}}
      main_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: call_start, target: call_process_end}
    nodes:
      call_start: {type: start}
      call_process_end: {type: end}
steps:
- start: main
- complete: main/charge
  variables: {size: 3}
- resolve: call
- give_up: call
- message: paid
- complete: main/undo_call
