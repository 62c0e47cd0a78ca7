"""Measure unstuck beside its peers. docs/speed.md has the method."""

import argparse
import logging
import os
import platform
import signal
import sys
from time import perf_counter

from benchmarks import calls, commands, console, counts, growth, races, report, shapes
from benchmarks.peers import NotMeasuredError
from benchmarks.places import Places
from benchmarks.workloads import WorkNotDoneError

USUAL = {
    "python-calls": counts.python_calls,
    "memory": races.in_memory,
    "sqlite": races.on_sqlite,
    "postgres": races.on_postgres,
    "network": races.over_a_network,
    "items": growth.with_items,
    "waiting": growth.with_waiting_instances,
    "search": commands.proofs,
    "start-up": commands.start_up,
}
ON_REQUEST = {
    "calls": calls.of_the_engine,
    "commands": commands.at_two_sizes,
    "console": console.of_its_pages,
    "shapes": shapes.at_two_sizes,
    "workers": races.as_workers_are_added,
}
ROWS = USUAL | ON_REQUEST


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    rows = f"any of {', '.join(USUAL)} (the default), and {', '.join(ON_REQUEST)}"
    parser.add_argument("rows", nargs="*", metavar="ROW", help=rows)
    parser.add_argument("--long", action="store_true", help="100,000 items on every store")
    parser.add_argument("--smoke", action="store_true", help="our side alone, at a tiny size")
    options = parser.parse_args()
    for unknown in set(options.rows) - ROWS.keys():
        parser.error(f"there is no row {unknown!r}: choose {rows}")
    effort = report.SMOKE if options.smoke else report.Effort(is_long=options.long)

    logging.disable()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped
    began, load = perf_counter(), os.getloadavg()[0]
    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores")
    print(f"Medians of {effort.rounds} rounds, with the least and the greatest in brackets.")
    with Places() as places:
        for row in options.rows or USUAL:
            try:
                ROWS[row](places, effort)
            except NotMeasuredError as error:
                report.heading(f"The rest of {row!r} is not measured: {error}")
            except WorkNotDoneError as error:
                sys.exit(f"The work of {row!r} was not done. {error}")
    loads = f"{load:.2f} before and {os.getloadavg()[0]:.2f} after"
    report.heading(f"That took {perf_counter() - began:.0f} s. The load average was {loads}.")


if __name__ == "__main__":
    main()
