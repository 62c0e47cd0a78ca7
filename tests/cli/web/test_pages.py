"""The rarer pages and forms, and input that no page would send."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from lxml import html

from support.cli import ROOT
from support.runtime import begun, failing
from support.shop import acts, order
from unstuck.cli.pictures.instance import ENTRIES_TO_A_PAGE, saved_instance_page
from unstuck.cli.web.app import MAX_FORM_BYTES
from unstuck.cli.web.views import PAGE
from unstuck.engine import Engine, Policy
from unstuck.models.builder import for_each, message

RETRY = {"seen": "1", "why": "it is mended"}


def read(client, link):
    return html.fromstring(client.get(link, follow_redirects=True).content).find(".//main")


def link_in(page, text):
    return page.xpath(".//a[starts-with(., $text)]/@href", text=text)[0]


def submit(client, link, **fields):
    (seen,) = read(client, link).xpath("//*[@name='seen']/@value")
    return client.post(link, data={"seen": seen, "why": "it was agreed", **fields}).status_code


@pytest.mark.parametrize("act", ["retry", "cancel"])
def test_a_form_that_arrives_twice_at_once_acts_once(engine, signed_in, incident, act):
    client = signed_in()
    link = f"{act}?incident={incident}&id=A-2"
    (seen,) = html.fromstring(client.get(link).content).xpath("//*[@name='seen']/@value")
    form = {"seen": seen, "why": "twice", "compensate": "yes"}
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda _: client.post(link, data=form).status_code, range(2))
    assert sorted(answers) == [303, 409]
    assert len(acts(engine)) == 1


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        ("text", " 007 ", " 007 "),
        ("text", "Zoë 订单", "Zoë 订单"),
        ("number", " 12.5 ", 12.5),
        ("true or false", "True", True),
        ("JSON", '{"a": [null]}', {"a": [None]}),
    ],
)
def test_a_corrected_variable_has_the_kind_that_was_chosen(
    engine, signed_in, incident, kind, typed, value
):
    form = RETRY | {"name-0": "card", "kind-0": kind, "value-0": typed}
    assert signed_in().post(f"retry?incident={incident}", data=form).status_code == 303
    assert engine.incident(incident, data=True).variables["card"] == value


def test_bad_input_is_explained_and_changes_nothing(engine, signed_in, incident):
    client, link = signed_in(), f"retry?incident={incident}"
    for form, words in (
        ({"why": "  "}, "Say why"),
        ({"value-0": "1"}, "no name"),
        ({"name-0": "a", "kind-0": "JSON", "value-0": "{"}, "not JSON"),
        ({"name-0": "a", "kind-0": "number", "value-0": "true"}, "must be a number"),
        ({"name-0": "a", "kind-0": "number", "value-0": "NaN"}, "must be a number"),
        ({"name-0": "a", "value-0": "1", "name-1": "a", "value-1": "2"}, "given twice"),
    ):
        answer = client.post(link, data=RETRY | form)
        assert (answer.status_code, words in answer.text) == (422, True), form
    assert client.post(link, data={"why": "x" * MAX_FORM_BYTES}).status_code == 413
    assert client.post("retry-many", data={"incidents": "a@b", "why": "x"}).status_code == 400
    for page, names in {
        "./": "waiting_for done",
        "search": "q",
        "instance": "id incident",
        "incidents": "state process node instance cause_class error_type text after",
        "instances": "status process key at waiting_for after",
        "process": "id",
        "retry": "incident",
        "retry-many": "state node",
        "resume": "type",
        "dismiss": "id instance",
    }.items():
        for name, value in product(names.split(), ("\x00é%", "9" * 400)):
            assert client.get(page, params={name: value}).status_code < 500, (page, name)
    assert acts(engine) == []


def test_a_paused_type_is_resumed_from_the_overview(engine, signed_in):
    engine.pause("charge")
    client = signed_in()
    assert submit(client, link_in(read(client, "./"), "Resume")) == 303
    assert [each.action for each in acts(engine)] == ["pause", "resume"]


def test_a_late_result_is_shown_until_it_is_dismissed(engine, signed_in):
    engine.task("charge")(lambda job: engine.cancel(job.instance, compensate=True))
    engine.start("order", order())
    engine.run_until_idle()
    client = signed_in()
    assert submit(client, link_in(read(client, "./"), "Dismiss")) == 303
    assert engine.notices() == []


def test_an_instance_at_a_dead_join_is_found_from_the_overview(engine, signed_in):
    model = begun().exclusive("which").when("=true").parallel("join").end()
    engine.deploy(model.at("which").otherwise().to("join").build())
    engine.start("p", key="lost")
    client = signed_in()
    listed = read(client, link_in(read(client, "./"), "1 instance"))
    assert "Nothing can ever move" in read(client, link_in(listed, "lost")).text_content()


def test_a_correlation_key_is_hidden_like_any_value(engine, signed_in):
    engine.deploy(begun().catch("paid", message("paid", "=card")).end().build())
    engine.start("p", order(), key="waits")
    for allowed in (False, True):
        text = read(signed_in(show_variables=allowed), "instance?id=waits").text_content()
        assert "waits for the message “paid”" in text
        assert ("card-secret" in text) == allowed


def test_many_failed_iterations_are_paged_and_one_is_resolved_with_a_result(engine, signed_in):
    loop = for_each("item", "=items", collect=("results", "=result"))
    engine.deploy(begun().job("pay", loop=loop).end().build())
    engine.task("pay", Policy(attempts=1))(failing)
    engine.start("p", {"items": list(range(PAGE + 20))}, key="many")
    engine.run_until_idle()
    client = signed_in()
    page = read(client, "instance?id=many")
    assert "incident open +69" in page.find_class("mark")[0].text_content()
    assert page.xpath(".//*[contains(@class, 'cell is-running')]") == []
    earlier = read(client, link_in(page, "Earlier entries"))
    shown = [len(each.find_class("history")[0]) for each in (page, earlier)]
    assert shown == [ENTRIES_TO_A_PAGE, len(engine.history("many").entries) - ENTRIES_TO_A_PAGE]

    first = read(client, link_in(page, "List them all"))
    second = read(client, link_in(first, "Next page"))
    assert [len(each.xpath(".//tbody/tr")) for each in (first, second)] == [PAGE, 20]
    result = {"value-output": "7", "kind-output": "number"}
    assert submit(client, link_in(page, "Resolve"), **result) == 303
    engine.task("pay", Policy(attempts=1))(lambda job: {"result": 1})
    engine.retry_many([it.id for it in engine.incidents(instance="many", state="open")], rate=1e6)
    engine.run_until_idle()
    assert sorted(engine.instance("many").variables["results"]) == [*[1] * 69, 7]


def test_a_dead_lettered_iteration_is_marked_as_one(engine, signed_in):
    engine.deploy(begun().job("pay", loop=for_each("item", "=[1, 2]")).end().build())
    engine.task("pay", Policy(attempts=1))(failing)
    engine.start("p", key="two")
    engine.run_until_idle()
    engine.give_up(next(it.id for it in engine.incidents(instance="two") if it.ordinal == 1))
    cells = [it[0].text for it in read(signed_in(), "instance?id=two").find_class("cell")]
    assert cells == ["Ordinal 0: incident", "Ordinal 1: dead-lettered"]


def test_every_instance_of_a_store_of_format_1_has_a_page(tmp_path):
    shutil.copy(ROOT / "tests/engine/stores/fixtures/format-1-busy.db", tmp_path / "old.db")
    with Engine.open(tmp_path / "old.db") as engine:
        pages = [saved_instance_page(engine, it.id, False, True) for it in engine.instances()]
    assert pages
    assert all(b"kept no history before then" in page for page in pages)
