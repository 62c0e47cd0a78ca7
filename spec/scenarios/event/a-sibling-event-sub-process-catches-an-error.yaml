title: An error from an event sub-process that does not interrupt is caught by its sibling
clauses: [EVENT-2]
faults: [error-misrouted]
model:
  main:
    flows: [start -> a -> end]
    nodes:
      ask:
        triggered_by_event: true
        flows: [ask_start -> answer -> ask_end]
        nodes: {ask_start: {trigger: message ask, interrupting: false}}
      rescue:
        triggered_by_event: true
        flows: [rescue_start -> tidy -> rescue_end]
        nodes: {rescue_start: {trigger: error DECLINED}}
steps:
  - start: main
  - message: ask
    see: {work: [a, answer]}
  - throw: answer
    code: DECLINED
    see: {work: [tidy], incidents: []}
