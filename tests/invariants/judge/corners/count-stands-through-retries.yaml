title: Retrying an activity's own incident does not start its count afresh
clauses:
- SECTION-6
invariant: agrees_with_the_reference
incident_policy: {retries: 1, waits: [30.0]}
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: charge}
    - {id: main_flow_2, source: on_condition, target: ship}
    - {id: main_flow_3, source: ship, target: on_condition_1_end}
    - {id: main_flow_4, source: charge, target: main_end}
    nodes:
      start: {type: start}
      charge: {type: task, mode: in_process, outputs: [{target: flag, source: =false}]}
      on_condition: {type: boundary, attached_to: charge, trigger: {type: condition, test: =flag = true},
        interrupting: false}
      ship: {type: task, mode: in_process, loop: {type: multi_instance, sequential: true, collection: =items,
          output_element: '=assert(null, false)', output_collection: results}}
      on_condition_1_end: {type: end}
      main_end: {type: end}
steps:
- start: main
  variables: {flag: true, items: [f]}
- complete: main/ship#0
- advance: 120.0
- retry: ship
