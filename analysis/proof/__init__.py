"""The proof: a search of every state of a model, on the real core.

Begin with `search.py`. `simulation.py` has the moves, `view.py` says when two states are one, and
`independence.py` when the order of moves does not matter. Those rest on `control_flow.py` and
`data_flow.py`, which read the model. `evidence.py` keeps what the runs have shown.
"""
