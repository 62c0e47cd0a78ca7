"""The judge: named properties over commands and observations alone.

Start reading at `properties/`, which has one file for each theme of the contract. The rest serves
them. For each command the judge makes a `Step`, in three stages:

1. `change` lists what differs between the two observations.
2. `forecast` bounds what the command may and must have done. It follows the `rules` over the
   model's `sites`, from the command's `causes`, and asks the `evidence` wherever they branch.
3. `bookkeeping` brings the `books` up to date.
"""

from unstuck.invariants.judge.judge import Judge
from unstuck.invariants.judge.known import KnownDifferences
from unstuck.invariants.judge.liveness import Hold, holds
from unstuck.invariants.judge.registry import INVARIANTS, Invariant, Violation

__all__ = ["INVARIANTS", "Hold", "Invariant", "Judge", "KnownDifferences", "Violation", "holds"]
