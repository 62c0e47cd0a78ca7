"""The sizes of searches that would be out of reach with no reductions."""

import pytest

from support.cli import ROOT
from support.examining import examined
from support.small_models import begin
from unstuck.models.bpmn import read_bpmn
from unstuck.models.builder import after, repeat, retry_after


def parallel(width):
    model = begin().parallel("fork")
    for number in range(width):
        model.at("fork").job(f"t{number}").to("join")
    return [model.at(None).parallel("join").end()]


def iterations(count):
    policies = {"policy": retry_after(2), "incident_policy": retry_after(5)}
    model = begin().job("each", loop=repeat(count), **policies).end()
    return [model.boundary("late", after("PT10S"), on="each").end()]


def choices(count):
    model = begin()
    for at in range(count):
        model.exclusive(f"split{at}").when(f"=v{at}").job(f"a{at}").to(f"merge{at}")
        model.at(f"split{at}").otherwise().job(f"b{at}").exclusive(f"merge{at}")
    return [model.end()]


@pytest.mark.parametrize(
    ("models", "failures", "most"),
    [
        (parallel(17), 0, 18),
        (parallel(17), 1, 187),
        (iterations(3), 3, 110),
        (choices(50), 1, 201),
        (read_bpmn(ROOT / "examples/order.bpmn"), 1, 250),
    ],
    ids=["17 tasks", "17 tasks and a failure", "3 iterations", "50 choices", "order"],
)
def test_it_is_proved_in_few_states(models, failures, most):
    coverage = examined(*models, failures=failures).coverage
    assert (coverage.cut_off_by, coverage.proved_failures) == (None, failures)
    assert coverage.states <= most


def test_a_search_that_is_cut_off_keeps_what_it_has_proved():
    coverage = examined(*parallel(17), states=50).coverage
    assert (coverage.cut_off_by, coverage.proved_failures) == ("states", 0)
