title: Two tokens' iterations of one ordinal keep their own items over a restart
clauses:
- STORE-3
invariant: agrees_with_the_reference
incident_policy: {retries: 1, waits: [60.0]}
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: twice}
    - {id: main_flow_2, source: twice, target: charge}
    - {id: main_flow_3, source: twice, target: charge}
    - {id: main_flow_4, source: charge, target: ship}
    - {id: main_flow_5, source: on_error, target: ship}
    - {id: main_flow_6, source: ship, target: main_end}
    nodes:
      start: {type: start}
      twice: {type: parallel}
      charge: {type: task, mode: in_process}
      on_error: {type: boundary, attached_to: charge, trigger: {type: error}}
      ship: {type: task, mode: in_process, loop: {type: multi_instance, collection: =items, item: item,
          output_element: =result, output_collection: results}}
      main_end: {type: end}
steps:
- start: main
- throw: main/charge
  code: E1
  variables: {items: [f]}
- fail: main/ship#0
  message: ship failed at 0
- complete: main/charge
  variables: {items: [d]}
- advance: 60.0
- restart: null
