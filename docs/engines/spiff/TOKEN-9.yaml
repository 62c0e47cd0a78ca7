title: A join that two flows from one fork reach starts what follows once
clauses:
- TOKEN-9
cut_from: token/a-join-takes-two-flows-from-one-fork
model:
  main:
    flows:
    - start -> first
    - first -> fork
    - fork -> join
    - join -> sub
    - sub -> end
    - fork -> join
    - sub_start -> a
    - a -> sub_end
    nodes:
      sub: {type: sub_process}
      sub_start: {type: start, scope: sub}
      a: {type: task, scope: sub}
      sub_end: {type: end, scope: sub}
      start: {type: start}
      first: {type: task}
      fork: {type: parallel}
      join: {type: parallel}
      end: {type: end}
steps:
- start: main
- complete: first
  see: {work: [{node: a}]}
