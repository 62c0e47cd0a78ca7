title: No fact is false
clauses: [FACT-1]
model:
  main:
    flows:
      - start -> fork -> a -> join -> end
      - fork -> b -> join
    nodes:
      a: {mode: in_process}
steps:
  - start: main
    see: {each_fact: []}
  - fail: a
    given: {unclosed: [{at: a, id: $incident}]}
    see: {each_fact: [{action: raised, incident: $incident, cause_class: (present)}]}
  - retry: a
    RETRY-7: {unclosed: [a retrying]}
    see: {each_fact: [{action: retried, incident: $incident}]}
  - fail: a
    RAISE-7: {unclosed: [{at: a, id: $incident}]}
  - complete: b
    see: {each_fact: []}
  - resolve: a
    see: {each_fact: [{action: resolved, incident: $incident, cause_class: (present)}]}
