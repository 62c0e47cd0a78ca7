title: 'this does not hold: no command changes the status of an ended instance, or makes it offer work'
clauses:
- TOKEN-7
invariant: ended_instances_stay_ended
model:
  main:
    flows:
    - start -> end
    nodes:
      start: {type: start}
      end: {type: end}
steps:
- start: main
- cancel: null
