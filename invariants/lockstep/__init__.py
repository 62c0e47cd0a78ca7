"""Lock step: each command also goes to the reference engine, and the answers are compared.

The invariants and the written scenarios name clauses. This detects what they miss.

- `comparison` runs the reference beside the engine, and `rows` says what is compared.
- `freedoms` lists the steps whose outcome the contract leaves open, such as races.
- `rulings` says which steps each chosen clause could explain, and `blame` names a clause for the
  rest. All three read a `reference_step`.
"""

from unstuck.invariants.lockstep.comparison import AGREES, LockStep
from unstuck.invariants.lockstep.known import KnownDifferences

__all__ = ["AGREES", "KnownDifferences", "LockStep"]
