title: A dead letter blocks its scope, be it an iteration's or its activity's own
clauses:
- ACT-10
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: twice}
    - {id: main_flow_2, source: twice, target: call}
    - {id: main_flow_3, source: twice, target: call}
    - {id: main_flow_4, source: call, target: charge}
    - {id: main_flow_5, source: charge, target: main_end}
    nodes:
      start: {type: start}
      twice: {type: parallel}
      call: {type: call, callee: '=assert(null, false)', loop: {type: standard, condition: =again, test_before: true,
          maximum: 3}}
      charge: {type: task, mode: in_process}
      main_end: {type: end}
  call_process:
    flows:
    - {id: call_process_flow_1, source: call_start, target: call_process_end}
    nodes:
      call_start: {type: start}
      call_process_end: {type: end}
steps:
- start: main
- give_up: call
- resolve: call
- fail: main/charge
  message: charge failed at 0
  retryable: false
- resolve: charge
