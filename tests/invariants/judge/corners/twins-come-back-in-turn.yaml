title: Of jobs that look alike, the one that is due comes back first
clauses:
- JOB-2
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: twice}
    - {id: main_flow_2, source: twice, target: sub}
    - {id: main_flow_3, source: twice, target: sub}
    - {id: main_flow_4, source: sub_start, target: charge}
    - {id: main_flow_5, source: charge, target: terminate}
    - {id: main_flow_6, source: sub, target: main_end}
    nodes:
      start: {type: start}
      twice: {type: parallel}
      sub: {type: sub_process, loop: {type: multi_instance, collection: =items}}
      sub_start: {type: start, scope: sub}
      charge: {type: task, mode: job, scope: sub}
      terminate: {type: end, scope: sub, result: {type: terminate}}
      main_end: {type: end}
steps:
- start: main
  variables: {items: [a, b, c]}
- fail: {node: charge, process: main, nth: 2}
  message: charge failed at 0
- fail: main/charge
  message: charge failed at 0
- advance: 0.5
- fail: {node: charge, process: main, nth: 2}
  message: charge failed at 0.5
- fail: main/charge
  message: charge failed at 0.5
- fail: main/charge
- fail: {node: charge, process: main, nth: 1}
  message: charge failed at 0.5
- complete: main/charge
- advance: 0.75
- advance: 0.25
