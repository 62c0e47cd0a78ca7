"""The public models, through the whole of `check`."""

from support.corpus import CORPUS, needs_corpus
from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.check import check


@needs_corpus
def test_the_corpus_passes_and_the_rest_is_refused_by_line():
    result = check([CORPUS], ReferenceAdapter, seed=1, runs=3)
    executable = [file for file in result.files if "is not executable" not in str(file.refusal)]
    assert len(executable) == 109
    assert not result.verdicts["violated"]
    assert result.verdicts["holds"] >= 103
    assert all(file.refusal.line for file in executable if file.refusal)
