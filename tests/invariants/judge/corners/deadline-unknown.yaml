title: Time that passes before an unknown deadline changes no incident's cause
clauses:
- RAISE-1
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: twice}
    - {id: main_flow_2, source: twice, target: fork}
    - {id: main_flow_3, source: twice, target: fork}
    - {id: main_flow_4, source: fork, target: check}
    - {id: main_flow_5, source: check, target: fork_1_end}
    nodes:
      start: {type: start}
      twice: {type: parallel}
      fork: {type: inclusive}
      check: {type: task, mode: in_process, loop: {type: multi_instance, count: =2}, incident_policy: {
          retries: 2, waits: [30.0, 0.0]}}
      fork_1_end: {type: end}
steps:
- start: main
- fail: main/check#1
  message: check failed at 0
- advance: 29.0
- advance: 1.0
- fail: main/check#1
  message: check failed at 30
