title: An interrupting event sub-process drops the entries of the scopes that it cancels
clauses:
- ACT-12
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: sub}
    - {id: main_flow_2, source: sub_start, target: pack}
    - {id: main_flow_3, source: pack, target: error}
    - {id: main_flow_4, source: when_error_start, target: check}
    - {id: main_flow_5, source: check, target: when_error_end}
    - {id: main_flow_6, source: sub, target: main_end}
    nodes:
      start: {type: start}
      sub: {type: sub_process}
      sub_start: {type: start, scope: sub}
      pack: {type: task, mode: in_process, scope: sub, compensated_by: undo_pack}
      undo_pack: {type: task, mode: in_process, scope: sub, for_compensation: true}
      error: {type: end, scope: sub, result: {type: error}}
      when_error: {type: sub_process, triggered_by_event: true}
      when_error_start: {type: start, scope: when_error, trigger: {type: error}}
      check: {type: task, mode: in_process, scope: when_error}
      when_error_end: {type: end, scope: when_error}
      main_end: {type: end}
steps:
- start: main
- complete: main/pack
- cancel: null
  compensate: true
