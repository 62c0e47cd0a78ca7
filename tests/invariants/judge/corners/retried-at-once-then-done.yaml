title: Work that is retried at once and then succeeds writes its results
clauses:
- RAISE-13
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: charge}
    - {id: main_flow_2, source: charge, target: main_end}
    nodes:
      start: {type: start}
      charge: {type: task, mode: in_process, outputs: [{target: kept, source: =order}], incident_policy: {
          retries: 1, waits: [0.0]}}
      main_end: {type: end}
steps:
- start: main
- fail: main/charge
  message: charge failed at 0
- complete: main/charge
  variables: {order: {id: 2, lines: [x, y]}}
