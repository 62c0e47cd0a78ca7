title: Another token's work is not a scheduled retry's attempt
clauses:
- RETRY-3
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: sub2}
    - {id: main_flow_2, source: sub2_start, target: charge}
    - {id: main_flow_3, source: charge, target: sub2_end}
    - {id: main_flow_4, source: sub2, target: main_end}
    nodes:
      start: {type: start}
      sub2: {type: sub_process, loop: {type: multi_instance, collection: =items, output_element: =result,
          output_collection: results}}
      sub2_start: {type: start, scope: sub2}
      charge: {type: task, mode: in_process, scope: sub2, loop: {type: multi_instance, sequential: true,
          collection: =items, output_element: =result, output_collection: results}, incident_policy: {
          retries: 2, waits: [0.0, 30.0]}}
      sub2_end: {type: end, scope: sub2}
      main_end: {type: end}
steps:
- start: main
  variables: {items: [a, b]}
- complete: main/charge#0
- fail: main/charge#1
  message: charge failed at 0
- complete: main/charge#0
- fail: main/charge#1
  message: charge failed at 0
- advance: 29.0
- advance: 1.0
