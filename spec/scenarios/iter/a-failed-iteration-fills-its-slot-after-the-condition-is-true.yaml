title: A failed iteration fills its slot after the condition is true, and a cancelled one does not
clauses: [ITER-12, ITER-8]
model:
  main:
    flows: [start -> a -> b -> end]
    nodes:
      a:
        loop:
          count: =4
          completion_condition: =numberOfCompletedInstances >= 2
          output_element: =result
          output_collection: results
steps:
  - start: main
    ITER-5: {work: [a#0, a#1, a#2, a#3]}
  - fail: a#1
  - complete: a#0
    variables: {result: first}
    ITER-11: {work: [a#2, a#3]}
  - complete: a#2
    variables: {result: third}
    ITER-8: {unclosed: [a open]}
  - retry: a
    see: {work: [a#1]}
  - complete: a#1
    variables: {result: second}
    see: {work: [b], variables: {results: [first, second, third, null]}}
