"""Random Camunda 7 models, as trees that stay models when any part is taken out.

Few names are used for variables, so that they shadow each other often. `a`, `b` and `c` are always
set and are the only ones that expressions read, so nothing here is meant to raise an incident.
"""

from itertools import count
from random import Random

from attrs import evolve, field, frozen

ALWAYS_SET = ("a", "b", "c")
NAMES = (*ALWAYS_SET, "d", "e")
CODES = ("E1", "E2")


@frozen
class Part:
    """A step, or something on one: a mapping's line, a boundary, a branch, a loop."""

    kind: str
    id: str
    settings: dict = field(factory=dict)
    parts: tuple["Part", ...] = ()

    def all(self, *kinds):
        return [part for part in self.parts if part.kind in kinds]

    def __getitem__(self, name):
        return self.settings.get(name)


@frozen
class Place:
    """What surrounds a step: how deep it is, what would catch an error, and its loops' items."""

    depth: int = 0
    caught: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    counts: bool = False

    def within(self, **changes):
        return evolve(self, depth=self.depth + 1, **changes)


def generate(seed):
    return _Generator(Random(seed)).scope("process", Place())


class _Generator:
    def __init__(self, rng):
        self.rng, self.numbers, self.signals = rng, count(1), []
        self.steps_left = rng.randint(5, 18)
        # Each model leans on a few features, so that they meet each other.
        self.leaning = {
            feature: rng.choice((0, 1, 2.5))
            for feature in ("mapping", "boundary", "loop", "undo", "condition", "aside", "rule")
        }

    def part(self, kind, *parts, **settings):
        return Part(kind, f"{kind}{next(self.numbers)}", settings, parts)

    def chance(self, probability, feature=None):
        return self.rng.random() < probability * self.leaning.get(feature, 1)

    def some(self, make, probability, feature=None):
        return [make() for _ in range(2) if self.chance(probability, feature)]

    def value(self, place):
        counts = ("loopCounter", "nrOfInstances", "nrOfCompletedInstances") * place.counts
        name = self.rng.choice((*ALWAYS_SET, *ALWAYS_SET, *place.items, *counts))
        return f"${{{name} + {self.rng.randint(1, 9) * 100}}}"

    def test(self):
        modulus = self.rng.choice((2, 3))
        return f"${{{self.rng.choice(ALWAYS_SET)} % {modulus} == {self.rng.randrange(modulus)}}}"

    def lines(self, kind, place, probability=0.3):
        def line():
            name = self.rng.choice(NAMES)
            shape = self.rng.choice(("plain", "plain", "map")) if name == "e" else "plain"
            return self.part(kind, name=name, value=self.value(place), shape=shape)

        return self.some(line, probability, "mapping")

    def path(self, place, *, forked=False, may_end=False):
        """Paths that begin together mostly begin by waiting, or their order would show."""
        steps = [self.part("task")] if forked and not self.chance(0.03) else []
        most = (6, 3, 2)[min(place.depth, 2)]
        for _ in range(self.rng.randint(0 if steps else most // 2, most)):
            steps.append(self.step(place) if self.steps_left > 0 else self.part("task"))
            if self.steps_left <= 0:
                break
        if may_end and self.chance(0.35):
            steps.append(self.end(place))
        return self.part("path", *steps)

    def scope(self, kind, place, *parts):
        asides = self.some(lambda: self.trigger(errors=True), 0.17, "aside")
        asides = list({each["kind"]: each for each in asides}.values())
        inner = evolve(place, caught=place.caught + _codes(asides))
        body = self.path(inner, may_end=kind != "process" or bool(inner.caught))
        if self.chance(0.35, "undo"):
            undo = self.part("throw", result="compensate", aimed=self.chance(0.25))
            body = evolve(body, parts=(*body.parts, undo, self.part("task")))
        asides = [self.handling("aside", each, place.within()) for each in asides]
        return self.part(kind, *parts, body, *asides)

    def handling(self, kind, trigger, place):
        interrupting = trigger["kind"] == "error" or self.chance(0.6)
        if trigger["kind"] == "condition":
            interrupting = self.chance(0.9)
        path = self.path(place, forked=not interrupting, may_end=True)
        if interrupting and self.chance(0.3, "undo"):
            undo = self.part("throw", result="compensate", aimed=False)
            path = evolve(path, parts=(undo, *path.parts))
        rejoins = interrupting and self.chance(0.5)
        return self.part(kind, path, trigger=trigger, interrupting=interrupting, rejoins=rejoins)

    def trigger(self, *, errors=False, escalations=None):
        kinds = ["timer", "message", "signal"] + ["condition"] * round(self.leaning["condition"])
        kinds += ["error"] * 2 * errors + ["escalation"] * 2 * (errors and escalations is None)
        kind, number = self.rng.choice(kinds), next(self.numbers)
        match kind:
            case "timer":
                seconds = f"PT{number}00{self.rng.choice(('00', '${a % 7 + 10}'))}S"
                return {"kind": kind, "seconds": seconds}
            case "condition":
                test = self.test()
                return {"kind": kind, "test": test, "watch": self.chance(0.3) and test[2]}
            case "error" | "escalation":
                variable = self.chance(0.4) and self.rng.choice(("d", "e"))
                return {"kind": kind, "code": self.rng.choice((*CODES, None)), "keep": variable}
        if kind == "signal":
            self.signals.append(f"signal{number}")
        return {"kind": kind, "name": f"{kind}{number}"}

    def step(self, place):
        self.steps_left -= 1
        nests = 3 * (place.depth < 3)
        weights = {"task": 8, "pass": 1, "receive": 1, "catch": 1, "throw": 1.5, "sub": nests * 1.5}
        weights |= {"call": nests, "gateway": nests, "race": nests / 6, "repeat": nests / 6}
        weights |= {"link": 0.3, "transaction": 0.3 * self.leaning["undo"]}
        (kind,) = self.rng.choices(list(weights), list(weights.values()))
        match kind:
            case "catch":
                mapped = self.lines("input", place, 0.1) + self.lines("output", place, 0.1)
                return self.part(kind, *mapped, trigger=self.trigger())
            case "throw":
                return self.throw(place)
            case "gateway":
                return self.gateway(place.within())
            case "race":
                triggers = self.trigger(), self.trigger()
                ways = (self.part("way", self.path(place.within()), trigger=t) for t in triggers)
                return self.part(kind, *ways)
            case "link":
                return self.part(kind)
            case "transaction":
                tasks = (self.part("task", self.part("undo")) for _ in range(2))
                return self.part(kind, self.part("path", *tasks), test=self.test())
            case "repeat":
                return self.part(kind, self.path(place.within()), test=self.test())
        return self.activity(kind, place)

    def throw(self, place):
        results = ["escalation"] * 3 + ["message", "compensate"] + ["signal"] * bool(self.signals)
        result = self.rng.choice(results)
        name = self.rng.choice(self.signals if result == "signal" else CODES)
        sent = self.crossing("in", place) if result == "signal" else ()
        throw = self.part("throw", *sent, result=result, name=name, aimed=self.chance(0.25))
        return self.part("path", throw, *[self.part("task")] * self.chance(0.9))

    def end(self, place):
        results = ["error"] * 4 * bool(place.caught) + ["escalation", "terminate", "none"]
        result = self.rng.choice(results)
        name = self.rng.choice(place.caught if result == "error" else CODES)
        return self.part("end", result=result, name=name)

    def gateway(self, place):
        kind = self.rng.choice(("exclusive", "parallel", "parallel", "inclusive"))
        ways = [
            self.part(
                "way",
                self.path(place, forked=kind != "exclusive", may_end=self.chance(0.5)),
                test=self.test(),
            )
            for _ in range(self.rng.choice((2, 2, 3)))
        ]
        join = self.rng.choice((kind,) * 12 + (None, None, "inclusive", "exclusive"))
        return self.part("gateway", *ways, split=kind, join=join, implicit=self.chance(0.2))

    def crossing(self, kind, place):
        def line():
            target = self.rng.choice(NAMES)
            source = self.rng.choice(ALWAYS_SET if target in ALWAYS_SET else NAMES)
            return self.part(
                kind, target=target, source=self.rng.choice((source, self.value(place)))
            )

        return self.some(line, 0.5)

    def activity(self, kind, place):
        inside = {} if kind in ("sub", "call") else {"escalations": False}
        triggers = self.some(
            lambda: self.trigger(errors=kind != "receive", **inside), 0.25, "boundary"
        )
        triggers = list({each["kind"]: each for each in triggers}.values()) * (kind != "pass")
        parts = [self.handling("boundary", each, place.within()) for each in triggers]
        inner = place.within(caught=place.caught + _codes(triggers))
        loops = kind != "receive" and len(place.items) < 2 and self.chance(0.17, "loop")
        if loops:
            parts.append(loop := self.loop())
            inner = evolve(inner, items=(*inner.items, loop.id), counts=True)
        else:
            parts += self.lines("output", inner)
        undone = self.chance(0.35, "undo")
        # Camunda keeps these iterations' inputs on the loop, where their handlers then see them.
        if not (loops and undone and kind in ("call", "pass")):
            parts += self.lines("input", inner)
        if undone:
            within = kind == "sub" and self.chance(0.5)
            parts.append(self.part("undo", *self.lines("input", Place(), 0.1), within=within))
        if kind == "sub":
            return self.scope(kind, inner, *parts)
        if kind == "call":
            child = self.scope("process", evolve(inner, counts=False))
            parts += [*self.crossing("in", inner), *self.crossing("out", Place()), child]
            parts += [self.part(each) for each in ("in_all", "out_all") if self.chance(0.4)]
            self.rng.shuffle(parts)
            kinds = [part.kind for part in parts]
            is_refused = loops or ("out_all" in kinds and kinds.count("output") > 1)
            return self.part(
                kind, *parts, items=inner.items, local=self.chance(0.1) and not is_refused
            )
        if kind == "task" and inner.caught and self.chance(0.3, "rule"):
            test = self.rng.choice((self.test(), "${externalTask.getErrorMessage() == 'no'}"))
            parts.append(self.part("rule", test=test, code=self.rng.choice(inner.caught)))
        return self.part(kind, *parts)

    def loop(self):
        counted = "${nrOfCompletedInstances >= 1}", "${nrOfActiveInstances == 1}"
        until = self.rng.choice((None, None, None, self.test(), *counted))
        return self.part("loop", sequential=self.chance(0.5), until=until)


def _codes(triggers):
    errors = [each["code"] for each in triggers if each["kind"] == "error"]
    return tuple(code for code in CODES if code in errors or None in errors)


def smaller(part):
    """Each tree that lacks one part of this one, or has a step replaced by a path within it."""
    for at, inner in enumerate(part.parts):
        before, after = part.parts[:at], part.parts[at + 1 :]
        if part.kind == "path" or inner.kind not in ("path", "process"):
            yield evolve(part, parts=(*before, *after))
        if part.kind == "path":
            for holder in (inner, *inner.all("way", "process")):
                for path in holder.all("path"):
                    yield evolve(part, parts=(*before, path, *after))
    for at, inner in enumerate(part.parts):
        for each in smaller(inner):
            yield evolve(part, parts=(*part.parts[:at], each, *part.parts[at + 1 :]))
