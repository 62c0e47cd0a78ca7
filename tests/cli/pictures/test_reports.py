"""`--html`, on each command that has it."""

import logging
import sys

import pytest
from attrs import evolve
from lxml import html
from playwright.sync_api import expect

from support.cli import ROOT
from support.forkable import Forkable
from support.picture import STEP, order_run
from support.small_models import begin
from unstuck.adapters import reference
from unstuck.engine import Engine
from unstuck.models.builder import ProcessBuilder, for_each, retry_after
from unstuck.models.scenario import parse_scenario, write_scenario
from wrong_engines.catalogue import WRONG

NASTY = """</script></style></title><img src=x onerror=alert(1)> "'`[{{ 7*7 }}]-->\n&amp;"""
ONE_LINE = " ".join(NASTY.split())
FAULT = "retry-only-closes-the-incident"


@pytest.fixture
def report(tmp_path):
    return tmp_path / "out" / "report.html"


def assert_only_text(page):
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert ONE_LINE in " ".join(page.locator("main").text_content().split())


def test_check_marks_findings_and_unreached_nodes(run, model, report, visit):
    builder = begin().job("charge", policy=retry_after(0), name=NASTY).exclusive("which")
    builder.when("=1 > 2").task("never").end().at("which").otherwise().end()
    run("check", model(builder), "--runs", 3, "--html", report)
    page = visit(report)
    assert_only_text(page)
    assert "warning 1" in page.locator(".mark.is-warning[data-node=charge]").text_content()
    assert "not reached" in page.locator(".is-unreached[data-node=never]").text_content()
    page.get_by_text("Watch it happen").first.click()
    page.keyboard.press("ArrowRight")
    assert "fails" in page.locator("[aria-current=step]").first.inner_text()


def test_check_opens_a_violation_at_its_step(run, model, report, visit, monkeypatch):
    monkeypatch.setattr(reference, "ReferenceAdapter", lambda: Forkable(WRONG[FAULT].engine()))
    run("check", model(begin().task("a").end()), "--runs", 100, "--html", report, exits=1)
    page = visit(report)
    assert "The engine broke the contract" in page.locator("h1 + p").inner_text()
    assert "The operator retries" in page.locator("[aria-current=step]").inner_text()


def test_check_reports_a_refused_file(run, tmp_path, report):
    (tmp_path / "bad.bpmn").write_text("<oops")
    run("check", tmp_path / "bad.bpmn", "--html", report, exits=2)
    assert "not well-formed XML" in report.read_text()


def test_a_report_never_takes_the_place_of_a_model(run, model, tmp_path):
    path = model(begin().end())
    before = path.read_bytes()
    assert "would overwrite" in run("check", "--html", path, path, exits=2)
    assert "is a folder" in run("check", path, "--html", tmp_path, exits=2)
    assert path.read_bytes() == before


def test_conform_and_replay_show_another_engines_failure(run, tmp_path, report, visit, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    engine = "--html", report, "--", sys.executable, "-m", "wrong_engines.serve", FAULT
    saved = tmp_path / "failures"
    run("conform", "--clause", "ACT-2", "--runs", 0, "--failures", saved, *engine, exits=1)
    page = visit(report)
    assert "It does not conform" in page.locator("main").inner_text()
    page.locator("summary").first.click()
    link = page.locator("td.failed a").first
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    page.locator(".violation").wait_for()
    assert "ACT-2" in page.locator(".violation").inner_text()
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == pytest.approx(top, abs=2)

    run("replay", min(saved.iterdir()), *engine, exits=1)
    assert "ACT-2" in " ".join(visit(report).locator(".violation").all_inner_texts())


def test_conform_reports_an_adapter_that_never_answers(run, tmp_path, report):
    broken = "--", sys.executable, "-c", "pass"
    run("conform", "--failures", tmp_path, "--html", report, *broken, exits=2)
    assert "Nothing was proved" in report.read_text()


def test_names_messages_and_variables_stay_text(run, tmp_path, report, visit):
    scenario = parse_scenario(
        "{title: t, clauses: [TOKEN-9], invariant: any, steps: [start: main, fail: a],"
        " model: {main: {flows: [start -> a -> end]}}}"
    )
    main = ProcessBuilder("main", NASTY).start(name=NASTY).task("a", name=NASTY).task(NASTY).end()
    start, fail = (step.action for step in scenario.steps)
    moves = (
        evolve(start, command=evolve(start.command, variables={NASTY: NASTY})),
        evolve(fail, command=evolve(fail.command, message=NASTY)),
    )
    steps = tuple(evolve(scenario.steps[0], action=move, note=NASTY) for move in moves)
    file = tmp_path / "nasty.yaml"
    file.write_text(
        write_scenario(evolve(scenario, title=NASTY, processes=(main.build(),), steps=steps))
    )
    run("replay", file, "--html", report)
    page = visit(report, "#step-2")
    assert_only_text(page)
    assert page.title() == f"{ONE_LINE} · unstuck"
    # The node's name, the cause, and the variable's name and value.
    assert page.locator(".record").inner_text().count("onerror=alert(1)") == 4


def test_no_name_is_clipped_or_spills_from_its_task(report, visit):
    report.parent.mkdir()
    report.write_bytes(order_run())
    page = visit(report, f"#step-{STEP}")
    assert page.locator(".mark:visible .pill + text").all_text_contents() != []
    spilt = page.evaluate(
        """() => [...document.querySelectorAll("svg.drawing text")].filter((text) => {
            const it = text.getBoundingClientRect();
            const holds = (x, y) => (shape) => {
                const box = shape.getBoundingClientRect();
                return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
            };
            const svg = text.closest("svg");
            const shapes = [...svg.querySelectorAll(".task .body, .call .body, .state rect")];
            const middle = holds(it.x + it.width / 2, it.y + it.height / 2);
            const around = (!text.closest(".mark, .count") && shapes.find(middle)) || svg;
            const corners = [holds(it.left, it.top), holds(it.right, it.bottom)];
            return it.width && !corners.every((within) => within(around));
        }).map((text) => text.textContent)"""
    )
    assert spilt == []


def test_on_a_laptop_labels_can_be_read_and_the_record_is_beside_the_diagram(report, visit):
    report.parent.mkdir()
    report.write_bytes(order_run())
    page = visit(report, f"#step-{STEP}")
    page.set_viewport_size({"width": 1280, "height": 680})
    assert page.locator(".model svg").first.evaluate("svg => 12 * svg.getScreenCTM().a") >= 10
    for part in (".record li:visible", ".mark.is-open:visible .pill"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)


@pytest.fixture
def stuck(tmp_path, monkeypatch):
    """A store with an iteration that failed, was retried, and failed again."""
    monkeypatch.setattr(logging, "basicConfig", lambda **_: None)
    location = str(tmp_path / "shop.db")
    loop = for_each("item", "=items")
    process = begin().job("charge", name=NASTY, loop=loop, policy=retry_after(0)).end().build()
    with Engine.open(location) as engine:
        engine.deploy(process)

        @engine.task("charge")
        def charge(job):
            if job.variables["item"] == "second-secret":
                raise ConnectionError("the bank is down")

        instance = engine.start("main", {"items": ["first-secret", "second-secret"]}, key="A-7")
        engine.run_until_idle()
        (incident,) = engine.incidents()
        engine.retry(incident.id, {"card": "third-secret"}, who="ada", why="the bank is back")
        engine.run_until_idle()
        assert engine.model("main", 1) == process
    return location, instance, incident.id


def test_show_saves_the_instances_page_with_the_error_first(run, stuck, report, visit):
    location, instance, incident = stuck
    for name in (instance, incident):
        run("show", name, "--db", location, "--html", report)
        assert "-secret" not in report.read_text()
    page = visit(report)
    assert_only_text(page)
    assert page.locator("form, a:not(.skip)").count() == 0
    assert page.locator("h1").inner_text().startswith("A-7")
    expect(page.get_by_text("ConnectionError: the bank is down").first).to_be_in_viewport()
    expect(page.get_by_text(incident)).to_be_in_viewport()
    assert "the bank is back" in page.locator(".history").inner_text()
    assert page.locator(".mark .cell title").all_text_contents() == [
        "Ordinal 0: completed",
        "Ordinal 1: incident",
    ]

    run("cancel", instance, "--db", location, "--who", "grace", "--why", "a duplicate")
    run("show", incident, "--db", location, "--html", report, "--data")
    text = html.parse(report).getroot().text_content()
    assert "first-secret" in text
    assert "by grace: a duplicate" in text


def test_a_large_model_with_many_findings_has_them_all_and_the_first_stories(run, model, report):
    builder = begin()
    for number in range(600):
        builder.job(f"t{number}", policy=retry_after(0))
    run("check", model(builder.end()), "--runs", 1, "--html", report)
    page = html.parse(report).getroot()
    assert (len(page.find_class("finding")), len(page.find_class("player"))) == (600, 10)
