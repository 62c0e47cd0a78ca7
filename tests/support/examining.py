"""Checks of models that are written in Python."""

from attrs import evolve

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.check import case_of
from unstuck.analysis.examination import Sampling, examine
from unstuck.analysis.proof.search import Limits
from unstuck.models.values import freeze


def examined(*models, rules=(), failures=1, states=20_000, fixed=None, sampling=None, **options):
    """Each of the models is a builder or a process. The first is the one to start."""
    case, stand_ins = case_of([it.build() if hasattr(it, "build") else it for it in models])
    return examine(
        ReferenceAdapter(),
        evolve(case, fixed=None if fixed is None else freeze(fixed)),
        rules,
        Limits(failures=failures, states=states, seconds=600),
        sampling or Sampling(runs=20),
        stood_in={(each.process, each.element) for each in stand_ins},
        **options,
    )


def found(*models, **options):
    return [(each.rule, each.node) for each in examined(*models, **options).findings]


def only(rule, node, *models, **options):
    [finding] = examined(*models, **options).findings
    assert (finding.rule, finding.node) == (rule, node)
    assert "refused" not in str(finding.story)
    return finding
