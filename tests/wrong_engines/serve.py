"""Serve one variant as a real adapter: `PYTHONPATH=tests python -m wrong_engines.serve NAME`."""

import argparse
import sys

from unstuck.adapters.serving import serve
from wrong_engines.catalogue import CELLS, HELD_OUT, LEGAL, WRONG

if __name__ == "__main__":
    variants = WRONG | HELD_OUT | CELLS | LEGAL
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=variants, metavar="NAME")
    serve(variants[parser.parse_args().name].engine(), sys.stdin.buffer, sys.stdout.buffer)
