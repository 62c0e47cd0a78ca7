title: Retrying a failed loop condition repeats no pass
clauses:
- SECTION-7
faults:
- wrong-retry-unit
cut_from: section/a-failing-loop-condition-repeats-no-pass
model:
  main:
    flows:
    - start -> sub
    - sub -> end
    - sub_start -> a
    - a -> sub_end
    nodes:
      sub: {type: sub_process, loop: {type: standard, condition: '=assert(null, false)'}}
      sub_start: {type: start, scope: sub}
      a: {type: task, scope: sub}
      sub_end: {type: end, scope: sub}
      start: {type: start}
      end: {type: end}
steps:
- start: main
  ITER-5: {work: [{node: a}]}
- complete: a
  see: {unclosed: [{node: sub, state: open}]}
