title: Incidents are found by cause class
clauses: [ACT-1]
model:
  main:
    flows:
      - start -> fork -> a -> join -> end
      - fork -> b -> join
steps:
  - start: main
  - fail: a
  - throw: b
    code: FRAUD
    given: {unclosed: [a, b]}
    RAISE-17: {unclosed: [{at: b, cause_class: uncaught_error}, ...]}
  - query:
    cause_class: uncaught_error
    see: {matches: [b]}
  - query:
    cause_class: child_failed
    see: {matches: []}
