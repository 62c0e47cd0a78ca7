title: A handler's ordinal within a child is not that of its call
clauses:
- RAISE-8
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: fork}
    - {id: main_flow_2, source: fork, target: charge}
    - {id: main_flow_3, source: charge, target: call}
    - {id: main_flow_4, source: call, target: fork_1_end}
    - {id: main_flow_5, source: fork, target: pack}
    - {id: main_flow_6, source: pack, target: fork_2_end}
    nodes:
      start: {type: start}
      fork: {type: parallel}
      charge: {type: task, mode: job, outputs: [{target: level, source: '=assert(null, false)'}], job_policy: {
          retries: 0}}
      call: {type: call, callee: call_process, loop: {type: multi_instance, count: =size, output_element: =result,
          output_collection: results}}
      fork_1_end: {type: end}
      pack: {type: task, mode: in_process}
      fork_2_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: call_start, target: sub2}
    - {id: call_process_flow_2, source: sub2_start, target: ship}
    - {id: call_process_flow_3, source: ship, target: compensate}
    - {id: call_process_flow_4, source: sub2, target: call_process_end}
    nodes:
      call_start: {type: start}
      sub2: {type: sub_process, loop: {type: multi_instance, collection: =items, output_element: '=assert(null,
            false)', output_collection: results}}
      sub2_start: {type: start, scope: sub2}
      ship: {type: task, mode: in_process, scope: sub2, compensated_by: undo_ship}
      undo_ship: {type: task, mode: job, scope: sub2, for_compensation: true, job_policy: {retries: 0}}
      compensate: {type: end, scope: sub2, result: {type: compensate}}
      call_process_end: {type: end}
steps:
- start: main
  variables: {items: [d]}
- complete: main/charge
- complete: main/pack
  variables: {size: 3}
- resolve: charge
- complete: call_process/ship#0
- complete: call_process/ship#0
- complete: call_process/undo_ship#0
- complete: call_process/undo_ship#0
