"""The durable runtime: a thin shell around the core. It steps, commits, and then acts.

`engine` is the API, with its parts `driving`, `operating` and `reading`. Every change goes through
a `transaction` on the `unit_of_work`. A `worker` runs handlers, `dispatch` decides what it is
given, and `outcomes` tells the core what came of it.
"""
