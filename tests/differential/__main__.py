"""Run generated Camunda 7 models here and on Operaton, and shrink each difference."""

import argparse
import sys
from collections import Counter
from secrets import token_hex

from differential.comparison import compare, shrunk
from differential.engines import Server
from differential.files import bpmn
from differential.generator import generate


def outline(part, depth=0):
    settings = " ".join(f"{name}={value}" for name, value in part.settings.items() if value)
    lines = [] if part.kind == "path" else [f"{'  ' * depth}{part.id} {settings}"]
    return lines + [line for each in part.parts for line in outline(each, depth + len(lines))]


def main():
    parser = argparse.ArgumentParser("python -m differential", description=__doc__)
    parser.add_argument("--url", help="of a server on which nothing else runs; else one is started")
    parser.add_argument("--seed", type=int, default=0, help="of the first model")
    parser.add_argument("--models", type=int, default=200)
    parser.add_argument("--xml", action="store_true", help="print each shrunk model's file")
    options, tally, unexplained = parser.parse_args(), Counter(), []
    with Server(options.url) as server:
        for seed in range(options.seed, options.seed + options.models):

            def run(model, seed=seed):
                return compare(model, seed, server, f"m{token_hex(4)}")

            result = run(model := generate(seed))
            tally["moves"] += len(result.moves)
            if result.difference is None:
                tally[f"agreed: {result.ending}"] += 1
                continue
            model, result = shrunk(model, result, run)
            if result.named:
                tally["differed as named"] += 1
                tally.update(f"named: {what}" for what in result.named)
            else:
                unexplained.append(seed)
                lines = [bpmn(model, "m").decode()] if options.xml else outline(model)
                print(
                    f"\nseed {seed}", *lines, *result.moves, result.difference, sep="\n", flush=True
                )
    for what, number in sorted(tally.items()):
        print(f"{number:6} {what}")
    print(f"{len(unexplained):6} differed unexplained", *unexplained[:40])
    return bool(unexplained)


sys.exit(main())
