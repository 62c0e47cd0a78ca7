"""One model on both engines, move by move, until they differ or it ends."""

import json
import re
from itertools import islice
from random import Random

from attrs import frozen

from differential.engines import NO_ANSWER, Operaton, Ours, StoppedError
from differential.files import bpmn
from differential.generator import CODES, NAMES, smaller
from unstuck.models.elements import Condition
from unstuck.models.process import ModelError

MAX_MOVES = 30
MAX_WORK = 24

# The comparison makes room for these departures, or never meets them, so they excuse nothing.
_ALLOWED_FOR = re.compile("one at a time|handler sees the variables|collection is read once")
_UNSET_THERE = "Cannot resolve identifier"
_UNSET = re.compile(f"{_UNSET_THERE}|there is no variable")
_OF_A_LOOP = re.compile("loop|nrOf")


@frozen
class Result:
    """`named` is what the reader said would differ, at the elements that the run had reached."""

    moves: tuple[str, ...]
    difference: str | None = None
    named: tuple[str, ...] = ()
    ending: str = "compared"

    @property
    def is_unexplained(self):
        return self.difference is not None and not self.named


class _DifferenceError(Exception):
    pass


def compare(model, seed, server, name):
    file = bpmn(model, name)
    try:
        ours = Ours(name, file)
    except ModelError as error:
        return Result((), f"refused: {error.problem}")
    theirs = Operaton(name, file, server)
    run = _Run(ours, theirs, seed)
    try:
        ending = run.play()
    except _DifferenceError as difference:
        return Result(tuple(run.moves), str(difference), _named(ours))
    finally:
        theirs.close()
    return Result(tuple(run.moves), ending=ending)


def shrunk(model, result, run):
    """A smaller model that still differs and meets no new departure, and its result.

    So a departure elsewhere in a large model does not excuse a fault. Taking a part away often
    leaves a variable unset, so a failure for want of one is no sign of the same difference.
    """
    if result.named and (_UNSET_THERE in result.difference or NO_ANSWER in result.difference):
        return model, result
    tried, may_be_unset = 0, _UNSET.search(result.difference)
    while (less := next(islice(smaller(model), tried, None), None)) is not None:
        found = run(less)
        is_alike = found.difference and (may_be_unset or not _UNSET.search(found.difference))
        if is_alike and NO_ANSWER not in found.difference and set(found.named) <= set(result.named):
            model, result = less, found
        else:
            tried += 1
    return model, result


def _named(ours):
    named = set()
    for process in ours.processes:
        for each in process.departures:
            if _is_reached(process, each.element, ours.entered) and not _ALLOWED_FOR.search(
                each.what
            ):
                named.add(each.what)
    return tuple(sorted(named))


def _is_reached(process, name, entered):
    """A conditional event counts once it listens, since it may have fired only over there."""
    node = process.by_id[name]
    if not isinstance(getattr(node, "trigger", None), Condition):
        return name in entered
    host = getattr(node, "attached_to", None) or process.by_id[node.scope].scope
    return (host or process.first_nodes[None][0].id) in entered


class _Run:
    """Each choice depends on the seed and on what is chosen, so a smaller model runs alike."""

    def __init__(self, ours, theirs, seed):
        self.ours, self.theirs, self.seed, self.moves, self.made = ours, theirs, seed, [], []

    def play(self):
        try:
            self.both("start", {"a": 1, "b": 2, "c": 3, "items": [1000, 2000]})
            while len(self.moves) < MAX_MOVES:
                work = self.same("work", self.without_handlers())
                timers = self.same("timers", (self.ours.timers(), self.theirs.timers()))
                events = self.ours.subscriptions(), self.theirs.subscriptions()
                choices = self.choices(work, timers, self.same("subscriptions", events))
                if [each.node for each in work] == ["last"]:
                    return "completed"
                if not choices or len(work) > MAX_WORK:
                    return "stuck in both" if not choices else "cut short"
                self.move(*min(choices, key=lambda choice: self.rank(*choice)))
        except StoppedError as error:
            self.moves.append(str(error))
            return "stopped by an incident"
        return "cut short"

    def choices(self, work, timers, subscriptions):
        choices = [("work", each.node, each) for each in work]
        choices += [("wait", event, due) for due, event in timers[:1]]
        for kind, name in subscriptions:
            if subscriptions.count((kind, name)) == 1 or kind == "signal":
                choices.append((kind, name.removeprefix(self.ours.name), name))
        return choices

    def rng(self, label):
        return Random(f"{self.seed} {label} {self.made.count(label)}")

    def rank(self, kind, label, _):
        return self.rng(label).random() * (1 if kind == "work" else 1.5)

    def results(self, rng):
        return {name: rng.randrange(4, 100) for name in NAMES if rng.random() < 0.3}

    def move(self, kind, label, target):
        rng = self.rng(label)
        self.made.append(label)
        _, luck, code, variables = rng.random(), rng.random(), rng.choice(CODES), self.results(rng)
        if kind == "wait":
            self.both(kind, target)
        elif kind != "work":
            self.both(kind, target, variables)
        elif luck < 0.25 and self.ours.would_catch(target, code):
            self.both("throw", target, code, variables)
        elif luck > 0.85 and self.made.count(label) == 1:
            self.both("fail", target, rng.choice(("no", "later")))
        else:
            self.both("complete", target, variables)

    def both(self, move, *arguments):
        self.moves.append(f"{move} {' '.join(map(str, arguments))}")
        stops = []
        for engine in (self.ours, self.theirs):
            engine.moves += 1
            try:
                getattr(engine, move)(*arguments)
                stops.append(None)
            except StoppedError as error:
                if "without waiting" in str(error):
                    raise  # We stop an endless loop. Operaton would run it for ever.
                stops.append(error)
        if all(stops):
            raise stops[1]
        self.same("failure", stops)

    def without_handlers(self):
        """Camunda runs compensation handlers all at once, and we run them in turn. So each engine
        finishes its own, which return nothing, and then what they saw is compared, but for
        the variables of loops.
        """
        undone, left = ([], []), []
        for engine, seen in zip((self.ours, self.theirs), undone, strict=True):
            while True:
                work = engine.work()
                handler = next((each for each in work if each.node.startswith("undo")), None)
                if handler is None:
                    break
                sees = json.loads(handler.sees)
                seen.append(
                    (handler.node, str({it: sees[it] for it in sees if not _OF_A_LOOP.match(it)}))
                )
                try:
                    engine.complete(handler, {})
                except StoppedError as error:
                    seen.append((str(error), ""))
                    break
            left.append(work)
        self.same("compensation", [sorted(seen) for seen in undone])
        return left

    def same(self, what, pair):
        ours, theirs = pair
        if ours != theirs:
            here = [each for each in ours if each not in theirs] if what == "work" else ours
            there = [each for each in theirs if each not in ours] if what == "work" else theirs
            raise _DifferenceError(f"{what}\n  here:     {here}\n  Operaton: {there}")
        return ours
