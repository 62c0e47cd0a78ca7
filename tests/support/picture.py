"""`make picture`: the order example in the story player and in the console, for the docs."""

import logging
import sys
from pathlib import Path

from support.browser import CHROMIUM, MISSING, chromium
from support.cli import ROOT
from support.shop import open_shop, order
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.session import PlaySession
from unstuck.cli.pictures.reports import session_report
from unstuck.cli.web import views
from unstuck.cli.web.context import Context
from unstuck.engine import Engine, ManualClock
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
    session = PlaySession(ReferenceAdapter(), read_bpmn(ROOT / "examples/order.bpmn"), variables)
    for words in MOVES:
        session.send(next(it for it in session.moves() if it.words.startswith(words)).command)
    return session_report("An order whose card and courier both fail", session.story)


def stuck_order():
    """The console's page of an order that failed, was retried, and failed again."""
    logging.disable()
    with Engine.open(":memory:", clock=(clock := ManualClock(1_800_000_000))) as engine:
        open_shop(engine, {"charge"})
        engine.start("order", order(), key="A-1042")
        engine.run_until_idle()
        clock.sleep(600)
        engine.retry(engine.incidents()[0].id, who="ada", why="it may have been a blip")
        engine.run_until_idle()
        clock.sleep(300)
        return views.instance(Context(engine, "ada", False, False, {"id": "A-1042"})).body


if __name__ == "__main__":
    if CHROMIUM is None:
        sys.exit(MISSING)
    docs = Path(sys.argv[1])
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1720, "height": 1100}, device_scale_factor=1.25)
        page.set_content(order_run().decode())
        page.locator(f".steps [data-go='{STEP}']").click()
        player, chart = (
            page.locator(it).first.bounding_box() for it in (".player", ".charts .card")
        )
        top = player["y"] - 14
        area = {"x": 22, "y": top, "width": 1676, "height": chart["y"] + chart["height"] + 12 - top}
        page.screenshot(path=docs / "player.png", clip=area, full_page=True)

        page = browser.new_page(viewport={"width": 1280, "height": 1130}, device_scale_factor=1.25)
        page.set_content(stuck_order().decode())
        page.screenshot(path=docs / "console.png")
