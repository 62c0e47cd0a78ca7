"""The user's module of handlers: it has a function `register(engine)`, or an engine of its own."""

import os
import sys
import traceback
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from inspect import iscoroutinefunction
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from unstuck.cli.console import misuse
from unstuck.engine import Engine, ModelError, PolicyError, StoreError
from unstuck.engine.runtime.lease import DEFAULT_LEASE

_OURS = ModelError, PolicyError, StoreError


def engine_of(name: str, db: str | None, lease: str | None = None) -> Engine:
    """An engine with the module's handlers and functions."""
    module = _imported(name)
    if callable(register := getattr(module, "register", None)):
        if iscoroutinefunction(register):
            misuse(f"register in {name} must be a plain function, though its handlers may be async")
        engine = Engine.open(location(db), create=False, lease=lease or DEFAULT_LEASE)
        try:
            register(engine)
        except _OURS:
            raise
        except Exception as error:
            _failed(name, error)
        return engine
    engines = {each for each in vars(module).values() if isinstance(each, Engine)}
    if len(engines) != 1:
        misuse(f"{name} needs a function register(engine), or one Engine at its top level")
    (engine,) = engines
    if lease is not None:
        misuse(f"{name} opens its own engine: pass lease= to Engine.open, and not --lease")
    if db and not _is_on(engine, db):
        misuse(f"{name} opens {engine.store_name}, and --db or UNSTUCK_DB names another store")
    return engine


def location(db: str | None) -> str:
    if not db:
        misuse("name the store with --db, or in UNSTUCK_DB")
    if db == ":memory:":
        misuse("a store in memory would end with this command: name a file")
    return db


def _imported(name: str) -> ModuleType:
    """A dotted name is looked for in the working directory first. A path's folder stands in."""
    is_file = name.endswith(".py")
    if is_file and not os.path.isfile(name):
        misuse(f"there is no file {name}")
    if is_file and Path(name).stem in sys.modules:
        misuse(f"{name} has the name of a module that is in use: rename it")
    sys.path.insert(0, str(Path(name).absolute().parent if is_file else Path.cwd()))
    try:
        return _from_file(Path(name).absolute()) if is_file else import_module(name)
    except _OURS:
        raise
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            misuse(f"there is no module {name!r}: give a name such as shop.tasks, or a .py file")
        _failed(name, error)


def _from_file(file: Path) -> ModuleType:
    """This very file, although an import of its name would prefer a package beside it."""
    spec = spec_from_file_location(file.stem, file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[file.stem] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _failed(name: str, error: Exception) -> NoReturn:
    """The user's own last line of code stands in for the traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [each for each in frames if each.name in ("<module>", "register")]
    place = f"{theirs[-1].filename}:{theirs[-1].lineno}" if theirs else name
    misuse(f"{place}: {type(error).__name__}: {error}")


def _is_on(engine: Engine, db: str) -> bool:
    with Engine.open(db, create=False) as named:
        return os.path.realpath(named.store_name) == os.path.realpath(engine.store_name)
