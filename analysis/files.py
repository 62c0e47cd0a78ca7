"""Finds and reads the models in the files and folders that a user names."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from unstuck.models.bpmn import read_bpmn
from unstuck.models.process import ModelError, Process

SUFFIXES = (".bpmn", ".bpmn2", ".bpmn20.xml")


def read_models(paths: Iterable[Path]) -> Iterator[tuple[str, tuple[Process, ...] | ModelError]]:
    """Each file once, however often it is named."""
    seen: set[str] = set()
    for path in paths:
        files = _models_in(path) if os.path.isdir(path) else [path]
        if not files:
            endings = ", ".join(f"*{suffix}" for suffix in SUFFIXES)
            yield str(path), ModelError(f"the folder holds no model ({endings})", str(path))
        for file in files:
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                try:
                    yield str(file), read_bpmn(file, stand_ins=True)
                except ModelError as error:
                    yield str(file), error


def _models_in(folder: Path) -> list[Path]:
    """At any depth, bar what is hidden. A folder that cannot be listed is kept, to be refused."""
    models: list[Path] = []
    walk = os.walk(folder, onerror=lambda error: models.append(Path(error.filename)))
    for parent, folders, names in walk:
        folders[:] = [name for name in folders if not name.startswith(".")]
        visible = (name for name in names if not name.startswith("."))
        models += [Path(parent, name) for name in visible if name.lower().endswith(SUFFIXES)]
    return sorted(models)
