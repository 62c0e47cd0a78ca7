"""The contract's generated pages in `spec/`. `make spec` writes them."""

import inspect
import sys
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec.structs import fields

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.cli import clause_index
from unstuck.cli.console import counted
from unstuck.engine.core.state import TABLES
from unstuck.invariants import liveness, safety
from unstuck.invariants.judge import INVARIANTS
from unstuck.invariants.scripted import play
from unstuck.models.scenario import all_scenarios
from unstuck.spec import LIFECYCLES, couplings, diagrams
from unstuck.spec.actions import ACTIONS, consequences
from unstuck.spec.clauses import CLAUSES, SECTIONS
from unstuck.spec.faults import FAULTS
from unstuck.spec.glossary import GLOSSARY
from unstuck.spec.searches import SEARCHES

PAGES = {"README.md": "contract", "lifecycles.md": "lifecycles", "clauses.md": "clauses"}


def contract_page(name: str) -> str:
    templates = Environment(
        loader=PackageLoader("unstuck.cli"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["cell"] = lambda text: " ".join(text.split()).replace("|", "\\|")
    templates.filters["source"] = lambda function: inspect.getsource(function).strip()
    templates.filters["file"] = lambda function: Path(inspect.getfile(function)).name
    templates.filters["summary"] = lambda thing: (inspect.getdoc(thing) or "").split("\n")[0]
    templates.globals.update(_declarations())
    return templates.get_template(f"{PAGES[name]}.md.jinja").render()


def _declarations() -> dict[str, Any]:
    story = next(each for each in all_scenarios() if each.id == clause_index.STORY)
    engine = ReferenceAdapter()
    _load, *exchanges = play(story, engine, engine.hello()).transcript
    return {
        "tables": TABLES,
        "fields": fields,
        "actions": ACTIONS,
        "consequences": consequences,
        "invariants": INVARIANTS,
        "safety": safety.__name__,
        "liveness": liveness,
        "searches": SEARCHES,
        "glossary": GLOSSARY,
        "story": story,
        "story_steps": zip(story.steps, (seen for _, seen in exchanges), strict=True),
        "lifecycles": LIFECYCLES.values(),
        "couplings": couplings.COUPLINGS,
        "guards": dict.fromkeys(row.when for row in couplings.COUPLINGS if row.when),
        "sections": SECTIONS,
        "clauses": CLAUSES,
        "faults": FAULTS.values(),
        "mermaid": diagrams.mermaid,
        "couplings_mermaid": diagrams.couplings_mermaid,
        "invariants_of": clause_index.invariants_of,
        "scenarios_of": clause_index.scenarios_of,
        "shortest_showing": clause_index.shortest_showing,
        "counted": lambda things, noun: counted(len(things), noun),
    }


if __name__ == "__main__":
    for page in PAGES:
        Path(sys.argv[1], page).write_text(contract_page(page), "utf-8")
