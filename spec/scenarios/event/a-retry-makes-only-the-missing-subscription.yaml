title: A retry makes only the missing subscription
clauses: [EVENT-3]
faults: [wrong-retry-unit]
model:
  main:
    flows:
      - start -> a -> b -> end
      - heard -> note -> heard_end
      - withdrawn -> withdrawn_end
    nodes:
      heard: {attached_to: a, trigger: signal alarm, interrupting: false}
      withdrawn:
        attached_to: a
        trigger: {type: message, name: withdraw, correlation_key: =order}
steps:
  - start: main
    see: {unclosed: [a open], subscriptions: [{name: alarm}]}
  - retry: a
    variables: {order: o1}
    see: {subscriptions: [{name: alarm}, {name: withdraw, key: o1}]}
