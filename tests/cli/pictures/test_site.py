"""The site, as it is written and as Chromium shows it."""

import re

import pytest
from lxml import html
from playwright.sync_api import expect

from support.cli import unstuck
from unstuck.adapters.peers import published_matrix
from unstuck.cli.clause_index import STORY, invariants_of
from unstuck.models.scenario import all_scenarios
from unstuck.spec import EDGES
from unstuck.spec.clauses import CLAUSES
from unstuck.spec.couplings import COUPLINGS

TOP_PAGES = ("index", "lifecycles", "clauses", "scenarios", "engines")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """With nothing on the PATH, so with no Node and no Graphviz of the system's."""
    folder = tmp_path_factory.mktemp("site")
    done = unstuck("site", folder, env={"PATH": ""})
    assert (done.returncode, done.stderr) == (0, "")
    return folder


def edge_id(edge):
    return f"{edge.lifecycle}-{edge.source}-{edge.trigger}"


def lit(page, kind):
    found = page.locator(f".lit[data-{kind}]")
    return set(found.evaluate_all(f"all => all.map(each => each.dataset.{kind})"))


def marks(page):
    script = (
        "all => all.map(it => [it.dataset.node, it.querySelector('.pill + text')?.textContent])"
    )
    return dict(page.locator(".mark:visible").evaluate_all(script))


def test_every_link_leads_somewhere_in_the_site(site):
    pages = {path: html.parse(path) for path in site.rglob("*.html")}
    ids = {path: page.xpath("//@id") for path, page in pages.items()}
    assert {f"scenarios/{it.id}.html" for it in all_scenarios()} < {
        path.relative_to(site).as_posix() for path in pages
    }
    assert set(CLAUSES) <= set(ids[site / "clauses.html"])
    for path, page in pages.items():
        assert len(ids[path]) == len(set(ids[path])), path
        for link in set(page.xpath("//@href | //@src")) - {"data:,"}:
            file, _, fragment = link.partition("#")
            target = (path.parent / file).resolve() if file else path
            assert target in pages, (path, link)
            assert not fragment or fragment.startswith("step-") or fragment in ids[target], link


def test_the_drawn_edges_and_couplings_are_the_declared_ones(site):
    page = html.parse(site / "lifecycles.html")
    assert sorted(page.xpath("//@data-edge")) == sorted(map(edge_id, EDGES))
    drawn = [tuple(row.xpath("text/text()")) for row in page.xpath("//a[@class='coupling']")]
    assert drawn == [(each.on[1], each.then[1]) for each in COUPLINGS]
    guards = [each.text_content() for each in page.xpath("//*[@class='guard']")]
    for shown, each in zip(guards, COUPLINGS, strict=True):
        assert (f"[{each.guard.replace('_', ' ')}]" in shown) == bool(each.guard)


def test_each_edge_links_to_a_step_that_takes_it(site):
    page = html.parse(site / "lifecycles.html")
    for edge in EDGES:
        (link,) = page.xpath(f"//*[@id='{edge_id(edge)}']//a[contains(@href, '#step-')]/@href")
        file, _, step = link.partition("#step-")
        (steps,) = html.parse(site / file).xpath(f"//*[@data-edge='{edge_id(edge)}']/@data-lit")
        assert step in steps.split()


def test_each_failed_cell_has_a_story_with_expected_and_seen_in_words(site):
    failed = {
        f"engines/{engine['key']}/{clause}.html"
        for engine in published_matrix()["engines"]
        for clause, cell in engine["cells"].items()
        if cell["outcome"] == "failed"
    }
    assert failed
    assert set(html.parse(site / "engines.html").xpath("//td[@class='failed']/a/@href")) == failed
    for name in failed:
        page = html.parse(site / name).getroot()
        assert page.xpath("//*[@data-edge][@data-lit]") == []
        (card,) = page.find_class("violation")
        expected, seen = (each[0].tail.strip() for each in card.find_class("versus")[0])
        assert expected != seen, name
        for text in (expected, seen, card.find_class("message")[0].text_content()):
            assert re.search("[a-z]", text), (name, text)
            assert not re.search(r"`|\$\w", text), (name, text)


def test_the_player_steps_by_button_key_and_click(site, visit):
    page = visit(site / f"scenarios/{STORY}.html")
    assert marks(page) == {"charge": "work offered", "ship": "work offered"}
    page.get_by_role("button", name="Next").click()
    assert marks(page)["charge"] == "backs off until 10 s"
    assert lit(page, "edge") == {"job-offered-lock", "job-locked-back_off"}
    assert {it for it in lit(page, "state") if "job" in it} == {"job-offered", "job-backing_off"}
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert page.locator("output").inner_text() == "Step 4 of 12"
    assert marks(page)["charge"] == "retry at 5 min 10 s"
    assert {"job-locked-exhaust", "incident-open-schedule"} <= lit(page, "edge")
    assert "incident-retry_scheduled" in lit(page, "state")
    assert "card service down" in page.locator(".record").inner_text()

    page.get_by_role("button", name="The operator retries").click()
    assert page.url.endswith("#step-11")
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    assert marks(page) == {}
    assert "instance completed" in page.locator(".model .status:visible").inner_text()
    page.keyboard.press("Home")
    page.keyboard.press("ArrowLeft")
    assert page.locator("[aria-current=step]").inner_text().startswith("1")


def test_an_edge_shows_its_clause_its_guards_and_a_scenario(site, visit):
    page = visit(site / "lifecycles.html")
    page.locator("[data-edge=incident-retrying-fail] rect").click()
    panel = page.locator("#incident-retrying-fail")
    assert CLAUSES["RAISE-7"].title in panel.inner_text()
    assert invariants_of("RAISE-7")[0].name in panel.inner_text()
    assert not page.locator("#incident-states").is_visible()

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert lit(page, "edge") == {"incident-retrying-succeed"}
    page.locator("#incident-retrying-succeed a[href*='#step-']").click()
    page.wait_for_url("**/scenarios/**")
    assert "incident-retrying-succeed" in lit(page, "edge")


def test_a_failed_cell_opens_expected_beside_seen(site, visit):
    link = next(
        f"engines/{engine['key']}/{clause}.html"
        for engine in published_matrix()["engines"]
        for clause, cell in engine["cells"].items()
        if cell["violation"] and cell["violation"]["expected"] is not None
    )
    page = visit(site / "engines.html")
    page.locator(f"a[href='{link}']").click()
    page.wait_for_url("**/engines/**")
    expected, seen = (each.bounding_box() for each in page.locator(".versus > div").all())
    assert expected["y"] == seen["y"]
    assert expected["x"] < seen["x"]


@pytest.mark.parametrize("name", TOP_PAGES)
def test_a_page_fits_a_narrow_dark_window(site, visit, name):
    page = visit(site / f"{name}.html", width=360, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, paper[4:-1].split(","))) < 64


@pytest.mark.parametrize(
    ("words", "clause"),
    [
        ("multi-instance", "ITER-1"),
        ("Backoff", "JOB-2"),
        ("call activity", "CALL-1"),
        ("timeout", "BOUNDARY-1"),
    ],
)
def test_the_lists_are_filtered_by_the_usual_words(site, visit, words, clause):
    for name in ("clauses", "scenarios"):
        page = visit(site / f"{name}.html")
        page.get_by_role("searchbox").fill(words)
        found = page.locator("[data-keywords]:visible .cite").all_inner_texts()
        assert clause in found
        assert len(found) < page.locator("[data-keywords]").count() / 2


def test_a_link_to_a_section_that_the_filter_hides_clears_it(site, visit):
    page = visit(site / "clauses.html")
    page.get_by_role("searchbox").fill("no such words")
    assert page.locator(".filter output").inner_text() == f"0 of {len(CLAUSES)} clauses"
    page.locator(f"a[href='#section-{CLAUSES['ITER-1'].section}']").click()
    expect(page.locator(":target")).to_be_in_viewport()


def test_on_a_phone_the_matrix_shows_verdicts_headings_and_reasons(site, visit):
    page = visit(site / "engines.html", width=360)
    reason = page.locator(".matrix details").last
    reason.locator("summary").click()
    expect(reason.locator("p")).to_be_in_viewport()
    for each in (page.locator("thead th").last, reason.locator("xpath=ancestor::tr/td").last):
        expect(each).to_be_in_viewport(ratio=0.9)


def test_back_returns_to_the_edge_that_was_chosen_before(site, visit):
    page = visit(site / "lifecycles.html")
    for edge in ("incident-retrying-fail", "incident-open-retry", "job-locked-exhaust"):
        page.locator(f"[data-edge={edge}] rect").click()
    page.go_back()
    page.go_back()
    expect(page.locator("#incident-retrying-fail")).to_be_in_viewport()
    assert lit(page, "edge") == {"incident-retrying-fail"}
    page.go_back()
    expect(page.locator("#incident-states")).to_be_in_viewport()


def test_an_arrow_key_on_a_clauses_link_keeps_the_focus_in_the_player(site, visit):
    page = visit(site / f"scenarios/{STORY}.html", "#step-2")
    page.locator(".because a:visible").first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("[aria-current=step]")).to_be_focused()
