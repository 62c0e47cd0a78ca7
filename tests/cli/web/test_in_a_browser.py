"""The console as someone on call uses it: in Chromium, on both stores."""

import time

import pytest
from playwright.sync_api import expect

from support.shop import acts, order
from unstuck.engine import Policy
from unstuck.models.builder import ProcessBuilder, for_each

NASTY = """</script></style><img src=x onerror=alert(1)> "'`&amp;#?/../{0}{{ 7*7 }}"""


@pytest.fixture
def store(durable):
    return durable


@pytest.fixture
def page(browser):
    """The test fails if a script fails, or if a dialog opens."""
    page, complaints = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: (complaints.append("dialog"), dialog.dismiss()))
    yield page
    page.close()
    assert complaints == []


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def confirm(page, button, why="it was agreed"):
    page.get_by_label("Why?").fill(why)
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def find(page, text):
    page.get_by_role("searchbox").fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def tab_to(page, text):
    for _ in range(40):
        page.keyboard.press("Tab")
        name = "it => it.ariaLabel ?? (it.name || it.innerText)"
        if page.locator(":focus").evaluate(name).startswith(text):
            return
    raise AssertionError(f"the keyboard never reaches {text!r}")


def enter(page):
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_by_keyboard_a_case_is_found_corrected_and_retried(engine, console, page):
    page.goto(console())
    expect(page.locator(".group")).to_contain_text("an amount cannot be negative")
    tab_to(page, "Find an instance")
    page.keyboard.type(" A-2 ")
    enter(page)
    error, diagram = page.locator(".error").first, page.locator("svg.drawing")
    expect(error).to_have_text("ValueError: an amount cannot be negative")
    expect(error).to_be_in_viewport()
    expect(diagram.locator(".mark[data-node=charge]")).to_contain_text("incident open")

    tab_to(page, "Retry")
    enter(page)
    tab_to(page, "Correct variables")
    page.keyboard.press("Enter")
    tab_to(page, "New value of amount")
    page.keyboard.type("1,30")
    tab_to(page, "why")
    page.keyboard.type("the sign was wrong")
    enter(page)
    expect(page.get_by_role("alert")).to_contain_text("'amount' must be a number")
    assert acts(engine) == []

    tab_to(page, "New value of amount")
    page.keyboard.type("30")
    enter(page)
    expect(page.get_by_role("status")).to_contain_text("The retry has started")
    engine.run_until_idle()
    (act,) = acts(engine)
    assert (act.who, act.why, act.variables) == ("ada", "the sign was wrong", ("amount",))
    page.reload()
    expect(diagram.locator(".mark[data-node=charge]")).to_contain_text("retried")
    expect(page.locator(".history")).to_contain_text("the sign was wrong")
    assert [each.key for each in engine.user_tasks()] == ["A-1", "A-2"]


def test_a_double_click_acts_once_and_a_stale_page_is_refused(engine, console, page, browser):
    other, address = browser.new_page(), console()
    for each, act in ((other, "Give up"), (page, "Retry")):
        each.goto(address)
        find(each, "A-2")
        follow(each, act)
    page.get_by_label("Why?").fill("once more")
    retry = engine.retry
    # The store is slow, so that the second click comes before the answer to the first.
    engine.retry = lambda *given, **how: (time.sleep(0.7), retry(*given, **how))
    with page.expect_navigation():
        page.get_by_role("button", name="Retry").dblclick(delay=200)
    expect(page.get_by_role("status")).to_contain_text("The retry has started")
    engine.run_until_idle()

    confirm(other, "Give up")
    expect(other.get_by_role("alert")).to_contain_text("it failed again")
    expect(other.get_by_role("alert")).to_contain_text("once more")
    other.close()
    assert [each.action for each in acts(engine)] == ["retry"]
    assert [(each.state, each.attempts) for each in engine.incidents()] == [("open", 2)]


def test_skipping_giving_up_and_cancelling_each_do_what_they_say(engine, console, page):
    engine.start("order", order(-1), key="A-3")
    engine.run_until_idle()
    page.goto(console())
    find(page, "A-2")
    follow(page, "Resolve by skipping")
    confirm(page, "Skip the step")
    expect(page.locator(".mark[data-node=charge]")).to_contain_text("skipped")

    find(page, "A-3")
    follow(page, "Give up")
    confirm(page, "Give up")
    expect(page.locator("h1")).to_contain_text("blocked")
    follow(page, "Cancel the instance")
    page.get_by_label("Undo them first").check()
    confirm(page, "Cancel the instance", "the customer rang")
    expect(page.locator("main")).to_contain_text("its completed steps are being undone")
    engine.run_until_idle()
    page.reload()
    expect(page.locator("h1")).to_contain_text("terminated")
    expect(page.locator(".history")).to_contain_text("the customer rang")
    expect(page.locator(".history")).to_contain_text("Release the item")
    assert [each.action for each in acts(engine)] == ["resolve", "give_up", "cancel"]


def test_an_outage_in_a_called_process_is_seen_and_retried_whole(engine, down, console, page):
    down.add("book_courier")
    engine.start_many("order", [order()] * 5)
    engine.run_until_idle()
    page.goto(console())
    follow(page, "Processes")
    follow(page, "Order")
    assert page.locator(".mark[data-node=ship]").text_content().split() == ["5", "incidents", "5"]
    assert page.locator(".mark[data-node=confirm]").text_content().strip() == "1"
    # The modeller's own layout has pools, and ours has none.
    expect(page.locator(".shape.pool")).to_have_count(2)

    follow(page, "Overview")
    group = page.locator(".group", has_text="Book a courier")
    expect(group.locator(".big")).to_have_text("5")
    expect(group).to_contain_text("ConnectionError: the book_courier service does not answer")
    follow(page, "Retry all")
    expect(page.locator("main")).to_contain_text("starts again from its beginning")
    engine.start("order", order(), key="not counted")
    engine.run_until_idle()
    engine.give_up(engine.incidents(node="ship")[0].id)
    down.clear()
    page.get_by_label("Pace").select_option("1")
    confirm(page, "Retry 5 incidents")
    expect(page.locator("h1")).to_have_text("Retried 4 of 5 incidents", timeout=30_000)
    expect(page.locator("main")).to_contain_text("1 was left alone")
    engine.run_until_idle()
    states = [each.state for each in engine.incidents(node="ship")]
    assert states == ["dead_lettered", *["resolved"] * 4, "retry_scheduled"]


def test_every_page_keeps_markup_as_text_and_fits_a_phone(engine, clock, console, page):
    model = ProcessBuilder(NASTY, NASTY).start(name=NASTY).parallel("fork")
    model.job(NASTY, NASTY, name=NASTY, loop=for_each("item", "=items")).end()
    engine.deploy(model.at("fork").user_task("sign", name=NASTY).end().build())

    @engine.task(NASTY, Policy(attempts=1))
    def fail(job):
        raise RuntimeError(NASTY)

    instance = engine.start(NASTY, {"items": [1, 2], NASTY: NASTY}, key=NASTY)
    engine.run_until_idle()
    engine.retry(engine.incidents(process=NASTY)[0].id, {NASTY: NASTY}, who=NASTY, why=NASTY)
    engine.run_until_idle()
    engine.pause(NASTY)
    clock.sleep(90_000)

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(console(show_variables=True))
    waiting, kinds, with_markup = [page.url], set(), set()
    while waiting:
        address = waiting.pop()
        path, _, query = address.rpartition("/")[2].partition("?")
        # Of each page, one that is about the instance with the markup, and one that is not.
        if (kind := (path, "onerror" in query or instance in query)) not in kinds:
            kinds.add(kind)
            assert page.request.get(address).ok, address
            page.goto(address)
            assert page.locator("img, script").count() == 1, address
            assert page.evaluate("document.documentElement.scrollWidth") == 360, address
            with_markup |= {path} if NASTY in page.locator("main").text_content() else set()
            links = page.evaluate("[...document.links].map(it => it.href).filter(it => it.length)")
            waiting += [each.partition("#")[0] for each in links]
    assert with_markup >= {
        *("", "incidents", "instances", "instance", "processes", "process", "audit"),
        *("retry", "resolve", "give-up", "cancel", "retry-many", "resume"),
    }
    find(page, NASTY)
    expect(page.locator("h1")).to_contain_text(NASTY)
