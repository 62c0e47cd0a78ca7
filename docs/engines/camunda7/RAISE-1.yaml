title: A failing completion condition has a section and no ordinal
clauses:
- SECTION-3
faults:
- silent-stall
cut_from: section/a-failing-completion-condition-has-a-section-and-no-ordinal
model:
  main:
    flows:
    - start -> a
    - a -> end
    nodes:
      a: {type: task, mode: job, loop: {type: multi_instance, count: =2, completion_condition: '=assert(null,
            false)'}, job_policy: {retries: 0}}
      start: {type: start}
      end: {type: end}
steps:
- start: main
- complete: a
  see: {unclosed: [{node: a, state: open, iteration: {kind: parallel, total: 2, completed: 1, ordinal: null}}]}
