"""The public models, through the whole of `check`."""

from collections import Counter

from support.corpus import CORPUS, needs_corpus
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.check import CheckOptions, check
from unstuck.analysis.examination import Sampling
from unstuck.analysis.proof.search import Limits


@needs_corpus
def test_most_are_proved_and_only_those_with_no_exit_have_errors():
    options = CheckOptions(limits=Limits(states=500), sampling=Sampling(runs=3), contract_runs=1)
    result = check([CORPUS], ReferenceAdapter, options)
    assert len(result.processes) >= 120
    assert sum(each.is_proved for each in result.processes) >= 0.9 * len(result.processes)
    assert not any(each.violation for each in result.processes)
    assert all(file.refusal.line for file in result.files if file.refusal)
    errors = Counter(each.rule for each in result.findings if each.severity == "error")
    assert errors == {"never_ends": 3}
    assert not any("refused" in str(each.story) for each in result.findings)
