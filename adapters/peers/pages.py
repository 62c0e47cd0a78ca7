"""The matrix as Markdown and as data, with a page and the saved stories of each engine."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import asdict

from unstuck.adapters.peers.matrix import MatrixCell, MatrixColumn
from unstuck.spec.clauses import CLAUSES, LEVELS

PAGE, STORIES, DATA = (
    Path("docs/engines.md"),
    Path("docs/engines"),
    Path("adapters/peers/matrix.json"),
)
WORDS = {"passed": "passes", "partly_checked": "in part", "inconclusive": "?", "not_supported": "·"}
_MATRIX_HEADING = """\
# Real engines, clause by clause

`make peers` writes this page. [Real engines](../engines.md) has the method.

**differs** leads to a short story that shows the difference. **in part** and **?** mean that
something stood in the way of some or all of the clause's checks. **·** means that the engine or its
adapter lacks what the clause's scenarios need. Each engine's own page gives the reasons.
"""
_WRITTEN = re.compile(r"(<!-- make peers writes from here -->\n).*(<!-- to here -->)", re.DOTALL)


def rendered(columns: Sequence[MatrixColumn], page: str) -> dict[Path, str]:
    """Each file's text, by its path in the repository. `page` is the matrix's page as it is."""
    summary = "\n".join(["", *_summary(columns), "", ""])
    data = {"engines": [asdict(column) for column in columns]}
    files = {
        PAGE: _WRITTEN.sub(lambda found: found[1] + summary + found[2], page),
        STORIES / "matrix.md": "\n".join([_MATRIX_HEADING, *_matrix(columns), ""]),
        DATA: _one_cell_to_a_line(data),
    }
    for column in columns:
        files[STORIES / f"{column.key}.md"] = "\n".join(_engine_page(column))
        for id, cell in _failed(column).items():
            files[STORIES / column.key / f"{id}.yaml"] = cell.scenario
    return files


def _one_cell_to_a_line(data: object) -> str:
    """So that a change shows in a diff."""
    return re.sub(r'("[A-Z]+-\d+": \{"outcome")', r"\n\1", json.dumps(data)) + "\n"


def _failed(column: MatrixColumn) -> dict[str, MatrixCell]:
    return {id: cell for id, cell in column.cells.items() if cell.outcome == "failed"}


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _heading(
    first: Sequence[str], columns: Sequence[MatrixColumn], folder: str = ""
) -> Iterator[str]:
    yield _row(*first, *(f"[{c.engine} {c.version}]({folder}{c.key}.md)" for c in columns))
    yield _row(*["---"] * (len(first) + len(columns)))


def _summary(columns: Sequence[MatrixColumn]) -> Iterator[str]:
    yield from _heading([""], columns, "engines/")
    for level in LEVELS:
        ids = [id for id, clause in CLAUSES.items() if clause.level == level]
        counts = [Counter(column.cells[id].outcome for id in ids) for column in columns]
        texts = (
            f"{n['passed']} pass, {n['failed']} differ, "
            f"{n['partly_checked'] + n['inconclusive']} not checked in full, "
            f"{n['not_supported']} not supported"
            for n in counts
        )
        yield _row(f"{len(ids)} {level} clauses", *texts)
    yield _row("Confirmed differences behind them", *(len(_behind(each)) for each in columns))
    yield _row("Scenarios played", *(each.scenarios_played for each in columns))
    yield _row("Runs of the coverage table", *(each.table_runs for each in columns))
    yield _row("Runs of the random search", *(each.runs for each in columns))
    yield _row("Their steps compared in lock step", *(f"{each.compared:.0%}" for each in columns))


def _behind(column: MatrixColumn) -> set[str]:
    return {name for cell in column.cells.values() for name in cell.differences}


def _matrix(columns: Sequence[MatrixColumn]) -> Iterator[str]:
    yield from _heading(["Clause", "Level"], columns)
    for id, clause in CLAUSES.items():
        cells = (
            f"[differs]({each.key}.md#{id.lower()})"
            if each.cells[id].outcome == "failed"
            else WORDS[each.cells[id].outcome]
            for each in columns
        )
        yield _row(f"{id} {clause.title}", clause.level, *cells)


def _engine_page(column: MatrixColumn) -> Iterator[str]:
    failed = _failed(column)
    yield f"# {column.engine} {column.version} and the contract\n"
    yield (
        f"`make peers` writes this page. {column.engine} never promised this contract, so these "
        "are differences and not bugs. [Real engines](../engines.md) has the method.\n"
    )
    yield "## Differences\n"
    yield (
        f"Each is confirmed through the engine's own API, by the function of that name in "
        f"`confirm` under [adapters/{column.key}](../../adapters/{column.key}).\n"
    )
    yield _row("Name", "What the engine does", "Clauses")
    yield _row("---", "---", "---")
    for name, text in column.differences.items():
        links = [f"[{id}](#{id.lower()})" for id in failed if name in failed[id].differences]
        yield _row(f"`{name}`", text, ", ".join(links) or "no run meets it")
    yield "\n## Stories\n"
    yield "The shortest for each clause. `unstuck replay` plays its file, which holds the model.\n"
    for id, cell in failed.items():
        name = cell.differences[0]
        yield f"### {id}\n"
        yield f"{column.differences[name]} (`{name}`, [{id}.yaml]({column.key}/{id}.yaml))\n"
        yield f"```text\n{cell.story}\n```\n"
    yield "## Clauses that were not checked in full\n"
    yield _row("Clause", "Why")
    yield _row("---", "---")
    yield from (_row(id, cell.why) for id, cell in column.cells.items() if cell.why)
    yield ""
