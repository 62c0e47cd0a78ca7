title: A true completion condition waits for a failed iteration to be retried
clauses:
- ITER-8
faults:
- progress-past-incident
cut_from: iter/a-completion-condition-waits-for-a-failed-iteration
model:
  main:
    flows:
    - start -> a
    - a -> b
    - b -> end
    nodes:
      a: {type: task, loop: {type: multi_instance, count: =2, completion_condition: =true}}
      start: {type: start}
      b: {type: task}
      end: {type: end}
steps:
- start: main
- fail: a
- complete: a
  see: {work: []}
