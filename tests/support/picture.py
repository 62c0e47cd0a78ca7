"""`make picture`: a run of the order example in the story player, for the README."""

import sys
import tempfile
from pathlib import Path

from support.browser import CHROMIUM, MISSING, chromium
from support.cli import ROOT
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.session import Session
from unstuck.cli.pictures.reports import session_report
from unstuck.models.bpmn import read_bpmn
from unstuck.models.values import freeze

MOVES = (
    'complete "Reserve each item" #0',
    'complete "Reserve each item" #1',
    *('fail "Charge the card"', "let") * 2,
    'fail "Charge the card"',
    'complete "Pack the parcel"',
    'fail "Book a courier"',
    "let",
)
STEP = 10


def order_run():
    variables = freeze({"items": ["tea", "cups"]})
    session = Session(ReferenceAdapter(), read_bpmn(ROOT / "examples/order.bpmn"), variables)
    for words in MOVES:
        session.send(next(it for it in session.moves() if it.words.startswith(words)).command)
    return session_report("An order whose card and courier both fail", session.story)


if __name__ == "__main__":
    if CHROMIUM is None:
        sys.exit(MISSING)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        file = Path(folder, "order.html")
        file.write_bytes(order_run())
        page = browser.new_page(viewport={"width": 1400, "height": 900}, device_scale_factor=1.5)
        page.goto(f"{file.as_uri()}#step-{STEP}")
        top = page.locator(".player").bounding_box()["y"] - 20
        chart = page.locator(".charts .card").first.bounding_box()
        area = {"x": 14, "y": top, "width": 1372, "height": chart["y"] + chart["height"] + 12 - top}
        page.screenshot(path=sys.argv[1], clip=area, full_page=True)
