"""The kit as pytest tests, for an engine that is written in Python."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import ClassVar

import pytest

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.kit.findings import EngineFinding
from unstuck.invariants.kit.options import Options
from unstuck.invariants.kit.run import conform
from unstuck.invariants.kit.verdicts import Verdicts
from unstuck.models.scenario import write_scenario
from unstuck.spec.clauses import CLAUSES


class Conformance:
    """Subclass this as `TestSomething`, and write `open_adapter`. The kit runs once for the class.

    A clause that is not supported is skipped. A known failure is an expected one, and so is one of
    a clause that `options` does not hold the engine to. A binding clause must be checked in full.
    """

    options: ClassVar[Options] = Options()
    _verdicts: ClassVar[dict[type, Verdicts]] = {}

    def open_adapter(self) -> Adapter | AbstractContextManager[Adapter]:
        """A fresh adapter. It is called again after a breakdown."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `open_adapter`")

    def verdicts(self) -> Verdicts:
        if type(self) not in self._verdicts:
            self._verdicts[type(self)] = conform(self.open_adapter, self.options)
        return self._verdicts[type(self)]

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if metafunc.definition.originalname == "test_clause":
            metafunc.parametrize("clause", [id for id in CLAUSES if id in self.options.clauses])

    def test_clause(self, clause: str) -> None:
        verdicts = self.verdicts()
        verdict = verdicts.clauses[clause]
        if against := [each for each in verdict.findings if verdicts.counts(each)]:
            pytest.fail(_told(against[:1]), pytrace=False)
        if verdict in verdicts.unchecked:
            pytest.fail(verdicts.excuse(verdict), pytrace=False)
        if verdict.outcome != "passed":
            (pytest.xfail if verdict.findings else pytest.skip)(verdicts.excuse(verdict))

    def test_the_run_is_sound(self) -> None:
        """It proved something, the adapter kept to the protocol, and the baseline is up to date."""
        verdicts = self.verdicts()
        broken = _told([each for each in verdicts.breakdowns if verdicts.counts(each)][:1])
        if problems := list(filter(None, (verdicts.unproved, *verdicts.departures, broken))):
            pytest.fail("\n".join(problems), pytrace=False)


def _told(findings: Iterable[EngineFinding]) -> str:
    return "\n".join(
        line
        for each in findings
        for line in (f"In {each.source}:", *each.lines(), "", write_scenario(each.scenario))
    )
