"""What `IncidentMachine` alone catches, at its default settings, and how far Hypothesis shrinks it.

`PYTHONPATH=tests python -m wrong_engines.under_hypothesis [SEED]` prints only this part of
`make judge`. The scenarios only tell the machine which rulings are in doubt, and fail nothing.
"""

import sys
from statistics import median

from hypothesis import seed as with_seed
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from unstuck.invariants.search import IncidentMachine
from unstuck.invariants.search.run import NO_ANSWER
from wrong_engines.catalogue import LEGAL, WRONG

LEAST_SHARE_CAUGHT = 0.9
LONGEST_MEDIAN_STORY = 5


def counterexample(variant, level, seed, **other_settings):
    """What the documented test fails with on this variant, or None if it passes."""

    @with_seed(seed)
    @settings(IncidentMachine.TestCase.settings, database=None, **other_settings)
    class Machine(IncidentMachine):
        def open_adapter(self):
            return variant.engine()

    Machine.level = level
    try:
        run_state_machine_as_test(Machine)
    except AssertionError as error:
        return error.args[0]
    return None


def measure_under_hypothesis(seed=0):
    """A wrong engine is held to its clause's level. A crash is no catch. Each engine has a seed of
    its own, so that the share does not hang on one set of examples.
    """
    lengths, alarms = [], 0
    print(f"\n{'under Hypothesis alone':50} {'breaks':11} finds")
    for name, variant in WRONG.items():
        found, told = counterexample(variant, variant.level, f"{seed} {name}"), "nothing"
        if found and found.violation.clause != NO_ANSWER:
            lengths.append(len(found.transcript))
            told = f"{found.violation.clause}, in {lengths[-1]} commands"
        print(f"{name:50} {variant.clause:11} {told}", flush=True)
    for name, variant in LEGAL.items():
        found = counterexample(variant, "required", f"{seed} {name}")
        alarms += found is not None
        print(f"{name:50} {'(legal)':11} {found or 'nothing'}", flush=True)
    share = len(lengths) / len(WRONG)
    print(f"\nHypothesis alone catches {len(lengths)} of {len(WRONG)} ({share:.0%}).")
    print(f"Its stories have a median of {median(lengths):g} commands, and at most {max(lengths)}.")
    print(f"{len(LEGAL) - alarms} of {len(LEGAL)} legal variants pass it.")
    return share >= LEAST_SHARE_CAUGHT and median(lengths) <= LONGEST_MEDIAN_STORY and not alarms


if __name__ == "__main__":
    sys.exit(not measure_under_hypothesis(*sys.argv[1:]))
