title: A retried completion condition first collects what has completed meanwhile
clauses:
- SECTION-3
invariant: agrees_with_the_reference
model:
  main:
    flows:
    - {id: main_flow_1, source: start, target: pack}
    - {id: main_flow_2, source: pack, target: main_end}
    nodes:
      start: {type: start}
      pack: {type: task, mode: in_process, loop: {type: multi_instance, collection: =items, output_element: '=assert(null,
            false)', output_collection: results, completion_condition: '=assert(null, false)'}}
      main_end: {type: end}
steps:
- start: main
  variables: {items: [f, g]}
- fail: main/pack#1
  message: pack failed at 0
- resolve: pack#1
  output: by hand 0
- complete: main/pack#0
- retry: pack
