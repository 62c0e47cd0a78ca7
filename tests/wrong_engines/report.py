"""Print the figures of docs/evidence.md: `PYTHONPATH=tests python -m wrong_engines.report`.

Name parts to run only those.
"""

import argparse
import sys
from statistics import median

from wrong_engines import measuring
from wrong_engines.catalogue import CELLS, HELD_OUT, LEGAL, WRONG
from wrong_engines.gaps import GAPS

LEAST_SHARE = 0.9
LONGEST_MEDIAN_STORY = 6
UNSEEN_SEEDS, RUNS_OF_A_SEED = range(83_000, 83_200), 60


def held_out(engines=HELD_OUT):
    """It reports, and never fails: a bar here would be a reason to tune."""
    print(f"{'wrong engine':52} {'breaks':11} the default run blames")
    failed = named = first = by_scenarios = 0
    for name, variant in engines.items():
        found = measuring.causes_in_scenarios(variant)
        if needs_more := not measuring.names_its_clause(variant, found):
            found = measuring.causes(variant)
        by_scenarios += not needs_more
        failed += bool(found)
        named += measuring.names_its_clause(variant, found)
        first += bool(found) and found[0].clause == variant.clause
        blamed = " ".join(dict.fromkeys(each.clause for each in found)) or "nothing"
        print(f"{name:52} {variant.clause:11} {blamed}", flush=True)
    print(f"\nOf these {len(engines)} engines the default run fails {failed}:")
    print(f"{named} on their own clause, and {first} on that first.")
    print(f"The scenarios and invariants name {by_scenarios}, and the rest got the whole run.")
    return True


def cells():
    return held_out(CELLS)


def wrong():
    print(f"{'wrong engine':52} {'breaks':11} {'scenarios':11} the search alone")
    named, first, single, caught = 0, 0, 0, {}
    for name, variant in WRONG.items():
        found = measuring.causes_in_scenarios(variant)
        named += measuring.names_its_clause(variant, found)
        first += (blamed := found[0].clause if found else "nothing") == variant.clause
        single += len(found) == 1
        told = "nothing"
        if failure := measuring.caught_by_search(variant):
            caught[name] = failure
            told = f"{failure.violation.clause}, in {len(failure.transcript)} commands"
        print(f"{name:52} {variant.clause:11} {blamed:11} {told}", flush=True)
    required = sum(variant.level == "required" for variant in WRONG.values())
    alike = sum(failure.violation.clause == WRONG[name].clause for name, failure in caught.items())
    lengths = [len(failure.transcript) for failure in caught.values()]
    print(f"\n{len(WRONG)} wrong engines: {required} break a required clause.")
    print(f"The scenarios and invariants fail {named} on their own clause, {first} on that first.")
    print(f"They group the failures of {single} into one cause.")
    print(f"The search alone catches {len(caught)}, {alike} first on their own clause.")
    print(f"Its stories have a median of {median(lengths):g} commands, and at most {max(lengths)}.")
    enough = min(first, len(caught)) >= LEAST_SHARE * len(WRONG)
    return named == len(WRONG) and enough and median(lengths) <= LONGEST_MEDIAN_STORY


def legal():
    print(f"{'legal variant':52} {'differs on':11} fails at --level chosen")
    passed = 0
    for name, variant in LEGAL.items():
        failed = measuring.failed_clauses(variant)
        passed += measuring.is_judged_fairly(variant, failed)
        print(f"{name:52} {variant.clause or '-':11} {' '.join(sorted(failed)) or '-'}", flush=True)
    print(f"\n{passed} of {len(LEGAL)} legal variants conform, and fail only their own ruling.")
    return passed == len(LEGAL)


def gaps():
    print(f"{'gap in plain BPMN':52} the default run blames, rulings apart")
    fair = 0
    for name, patch in GAPS.items():
        blamed = measuring.blamed_for_a_gap(patch)
        fair += set(blamed.values()) == {"bpmn"}
        print(f"{name:52} {' '.join(blamed) or 'nothing'}", flush=True)
    print(f"\n{fair} of {len(GAPS)} are blamed on plain BPMN, and on no required clause.")
    return fair == len(GAPS)


def false_alarms():
    alarms = steps = compared = 0
    for report, found in measuring.false_alarms(UNSEEN_SEEDS, RUNS_OF_A_SEED):
        alarms, steps, compared = (
            alarms + len(found),
            steps + report.steps,
            compared + report.compared,
        )
        for each in found:
            print(f"With seed {report.seed}, {each}\n", flush=True)
    print(
        f"{alarms} false alarms on {len(UNSEEN_SEEDS)} seeds, of twice {RUNS_OF_A_SEED} runs each."
    )
    print(f"Lock step compared {compared:,} of their {steps:,} steps ({compared / steps:.0%}).")
    return not alarms


def declaring_more():
    seen = lost = 0
    for name, variant in WRONG.items():
        shown, hidden = measuring.hidden_by_declaring_more(variant)
        seen, lost = seen + len(shown), lost + len(hidden)
        for scenario in hidden:
            print(f"Declaring more hides the fault of {name} in {scenario}.", flush=True)
    print(f"Declaring fields with cosmetic faults hides {lost} of {seen:,} failing runs.")
    return not lost


def hypothesis():
    from wrong_engines.under_hypothesis import measure_under_hypothesis

    return measure_under_hypothesis()


PARTS = {
    part.__name__: part
    for part in (held_out, cells, wrong, legal, gaps, false_alarms, declaring_more, hypothesis)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    names = parser.parse_args().parts or list(PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}: give one of {', '.join(PARTS)}")
    missed = []
    for name in names:
        print(f"\n== {name}\n")
        missed += [] if PARTS[name]() else [name]
    sys.exit(f"\nBelow the bar: {', '.join(missed)}" if missed else 0)
