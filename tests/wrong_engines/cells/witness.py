"""A model and a story, each in a few words, that show what an engine does in one cell.

The model is one activity and a task after it. A story's commands are parted by commas, and a number
picks an ordinal or gives the seconds to advance. What reads `gate` fails until `repair` sets it.
"""

from attrs import evolve, frozen

from unstuck.models import commands
from unstuck.models.builder import (
    ProcessBuilder,
    after,
    for_each,
    loop_while,
    message,
    retry_after,
    signal,
)
from unstuck.models.elements import Compensate, Error
from unstuck.models.values import FrozenList, FrozenMap

_TRIGGERS = {
    "timer": after("PT60S"),
    "message": message("stop"),
    "signal": signal("stop"),
    "error": Error("E"),
}
_CHILD = ProcessBuilder("child").start().task("inner").end().build()
_ITEMS = FrozenMap({"items": FrozenList(["a", "b", "c"])})


@frozen
class Witness:
    model: str
    story: str

    def play(self, engine):
        """Each request and its answer, from the `Load` on."""
        load = commands.Load((_CHILD, _process(set(self.model.split()))))
        yield load, engine.load(load)
        start = commands.Start("main", _ITEMS)
        yield start, (seen := engine.send(start))
        for line in self.story.split(", "):
            command = _command(seen, *line.split())
            yield command, (seen := engine.send(command))


def without_ids(seen):
    """Ids are opaque, so a difference in them shows nothing."""
    hidden = {"id": "", "activation": None, "via": None}
    return (
        seen.rejected,
        seen.status,
        seen.has_incidents,
        seen.variables,
        seen.subscriptions,
        [evolve(each, **hidden) for each in seen.work],
        [(each.node, each.state, each.iteration) for each in seen.tokens],
        [evolve(each, **hidden, track=None, history=len(each.history)) for each in seen.incidents],
    )


def _process(words):
    options = {"loop": _loop(words)}
    if "policy" in words:
        options["incident_policy"] = retry_after(100, 100)
    for mapping in {"input", "output"} & words:
        options[f"{mapping}s"] = {"mapped": "${gate}"}

    model = ProcessBuilder("main").start()
    if "sub-process" in words:
        with model.sub_process("work", **options):
            model.start().parallel("fork").task("left").end().at("fork").task("right").end()
    elif "call" in words:
        model.call("work", "child", **options)
    elif "job" in words:
        model.job("work", policy=retry_after(100) if "back-off" in words else None, **options)
    else:
        model.task("work", **options)
    model.task("next").end()

    if "undo" in words:
        model.task("undo", compensates="work")
    for name in _TRIGGERS.keys() & words:
        model.boundary(name, _TRIGGERS[name], on="work", interrupting="side" not in words)
        if "undo" in words:
            model.throw(f"undo_after_{name}", Compensate())
        model.task(f"after_{name}").end()
    return model.build()


def _loop(words):
    if "loop" in words:
        return loop_while("${gate}" if "condition" in words else "=true", maximum=3)
    if not words & {"parallel", "sequential"}:
        return None
    until = "${gate}" if "condition" in words else "=true" if "until" in words else None
    sequential = "sequential" in words
    return for_each("item", "=items", sequential=sequential, collect=("out", "=item"), until=until)


def _command(seen, verb, number=None):
    def work():
        return next(each.id for each in seen.work if number in (None, str(each.ordinal)))

    def incident():
        unclosed = seen.unclosed_incidents
        return next(each.id for each in unclosed if not number or each.ordinals == (int(number),))

    return {
        "complete": lambda: commands.Complete(work()),
        "fail": lambda: commands.Fail(work()),
        "exhaust": lambda: commands.Fail(work(), retryable=False),
        "throw": lambda: commands.Throw(work(), "E"),
        "expire": lambda: commands.Expire(work()),
        "retry": lambda: commands.Retry(incident()),
        "repair": lambda: commands.Retry(incident(), FrozenMap({"gate": True})),
        "resolve": lambda: commands.Resolve(incident(), output="given"),
        "give-up": lambda: commands.GiveUp(incident()),
        "advance": lambda: commands.Advance(float(number)),
        "signal": lambda: commands.SendSignal("stop"),
        "message": lambda: commands.SendMessage("stop"),
        "restart": commands.Restart,
        "cancel": commands.Cancel,
        "compensate": lambda: commands.Cancel(compensate=True),
    }[verb]()
