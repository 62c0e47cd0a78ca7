title: Jobs come back beside a retried call's, which look the same
clauses:
- ITER-9
invariant: agrees_with_the_reference
incident_policy: {retries: 1, waits: [30.0]}
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: sub}
    - {id: main_flow_2, source: sub_start, target: call}
    - {id: main_flow_3, source: call, target: sub_end}
    - {id: main_flow_4, source: sub, target: main_end}
    nodes:
      start: {type: start}
      sub: {type: sub_process, loop: {type: multi_instance, collection: =items}}
      sub_start: {type: start, scope: sub}
      call: {type: call, callee: call_process, scope: sub}
      sub_end: {type: end, scope: sub}
      main_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: call_start, target: charge}
    - {id: call_process_flow_2, source: charge, target: call_process_end}
    nodes:
      call_start: {type: start}
      charge: {type: task, mode: job, loop: {type: multi_instance, count: =3}, job_policy: {retries: 1,
          waits: [30.0]}}
      call_process_end: {type: end}
steps:
- start: main
  variables: {items: [d, e]}
- fail: call_process/charge#2
  message: charge failed at 0
- fail: call_process/charge#0
  message: charge failed at 0
- fail: call_process/charge#2
  message: charge failed at 0
- advance: 30.0
- fail: {node: charge, process: call_process, ordinal: 2, nth: 1}
  message: charge failed at 30
- complete: call_process/charge#2
- advance: 30.0
- restart: null
- fail: call_process/charge#0
  message: charge failed at 60
- fail: call_process/charge#0
- fail: call_process/charge#2
  message: charge failed at 60
- advance: 30.0
