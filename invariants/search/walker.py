"""The seeded random search behind `conform` and `check`. It makes the same moves as `machine.py`.

A run has three phases. It may be led to some node. Then moves are drawn by weights that are the
run's own, since uniform choice stays shallow. Then faults stop, and the run is drained.
"""

from collections import Counter
from random import Random
from typing import Any

from unstuck.invariants.adapter import Adapter
from unstuck.invariants.generator import can_run_a_model, random_plan
from unstuck.invariants.search.background import quiet, restarts
from unstuck.invariants.search.campaign import Campaign, Options
from unstuck.invariants.search.case import Case, Place
from unstuck.invariants.search.drain import drain
from unstuck.invariants.search.report import Report
from unstuck.invariants.search.run import Run
from unstuck.invariants.search.steering import Hop, Routes, lead, wishes_of
from unstuck.models import commands
from unstuck.models.elements import Activity
from unstuck.models.values import FrozenMap

# Each kind of move has a weight while no incident waits, and another while one does. The contract
# is about incidents, so a run hurries to one, and then lets other things befall it.
_PROGRESS = {
    "complete": (8, 8),
    "fail": (25, 10),
    "fail_for_good": (3, 1.5),
    "throw": (5, 2.5),
    "expire": (2, 2),
    "retry": (0, 6),
    "resolve": (0, 3),
    "give_up": (0, 1.5),
    "message": (3, 6),
    "signal": (2, 4),
    "reach_deadline": (5, 10),
}
_ASIDES = {
    "fire_boundary": (0.5, 1),
    "stop_short": (1.5, 1.5),
    "pause": (0.8, 1.5),
    "leap": (0.25, 0.8),
    "cancel": (0.08, 0.5),
    "compensate": (0.4, 0.4),
    "query": (0.8, 1.6),
    "restart": (2, 2),
    "corrupt": (0.08, 0.08),
    "refused": (2, 2),
}
_WEIGHTS = _PROGRESS | _ASIDES
_FACTORS = (0, 0.25, 1, 1, 4)  # each run multiplies each weight by one of these

_RUNS_OF_A_GENERATED_MODEL = 3
_RUNAWAYS = 3  # each costs as much as hundreds of other runs
_EFFORT_PER_STEP = 40  # far above what an ordinary model takes
_AIMS = 12  # at one node, before it is taken to be out of reach


def search(adapter: Adapter, case: Case | None = None, *, seed: int = 0, **options: Any) -> Report:
    """Search a case, or else models that are generated within the engine's capabilities.

    The options are those of `Options`. The same seed gives the same commands, so long as the engine
    answers alike. An `AdapterError` from `hello` is the caller's; any later one is in the report.
    """
    campaign, rng = Campaign(adapter, seed, Options(**options)), Random(str(seed))
    capabilities = campaign.greeting.capabilities
    if case:
        _search_one(campaign, _Target(case, campaign.options.steps, rng))
    elif not can_run_a_model(capabilities):
        campaign.stop("no_model", "the engine declares no kind of task")
    while not campaign.finished:
        model = Case.from_plan(random_plan(rng, capabilities))
        target = _Target(model, campaign.options.steps, rng)
        for _ in range(_RUNS_OF_A_GENERATED_MODEL):
            run = None if campaign.finished else campaign.play(model, target.walk)
            if run is None or not (run.view.work or run.view.withdrawn):
                break  # every run of a model that offers no work is much the same
        if not campaign.finished and campaign.report.steps >= campaign.options.total_steps:
            campaign.stop("budget", "it had sent all the commands that it was allowed")
    return campaign.report


def _search_one(campaign: Campaign, target: "_Target") -> None:
    allowed, effort, runaways = campaign.options.total_steps, 0, 0
    while not campaign.finished:
        run = campaign.play(target.case, target.walk)
        if campaign.finished:
            break
        if run is None:
            campaign.stop("no_model", "the engine did not load the model")
            break
        effort, runaways = effort + run.effort, runaways + run.ran_away
        if runaways >= _RUNAWAYS or effort >= allowed * _EFFORT_PER_STEP:
            campaign.stop("budget", "the model's runs are too much work")
        elif campaign.report.steps >= allowed and not target.unreached(aims=2):
            campaign.stop("budget", "it had sent all the commands that it was allowed")


class _Target:
    """A model under search, and which of its nodes the runs have reached or been aimed at."""

    def __init__(self, case: Case, steps: int, rng: Random) -> None:
        self.case, self._steps, self._rng = case, steps, rng
        self._routes = Routes(case)
        self._nodes = self._routes.reachable()
        self._activities = [at for at in self._nodes if isinstance(case.nodes[at], Activity)]
        self._aims: Counter[Place] = Counter()
        self._reached: set[Place] = set()

    def walk(self, run: Run) -> None:
        rng = Random(self._rng.getrandbits(64))  # what happens in one run changes no later model
        driver = Driver(run, rng)
        driver.start(self._route(rng))
        for _ in range(self._steps):
            if run.broken or not driver.move():
                break
        drain(run, rng)
        self._reached |= run.reached

    def unreached(self, aims: int) -> list[Place]:
        return [at for at in self._nodes if at not in self._reached and self._aims[at] < aims]

    def _route(self, rng: Random) -> list[Hop]:
        """Most runs are aimed at a node that none has reached, and some at any activity."""
        unreached, keenness = self.unreached(_AIMS), 0.5 if self.case.plan else 1
        if unreached and self._reached and rng.random() < 0.8 * keenness:
            fewest = min(self._aims[place] for place in unreached)
            target = rng.choice([place for place in unreached if self._aims[place] == fewest])
        elif self._activities and rng.random() < 0.6 * keenness:
            target = rng.choice(self._activities)
        else:
            return []
        self._aims[target] += 1
        return self._routes.to(target, rng)


class Driver:
    """Everyone around the engine, for one run: workers, the operator, the clock and crashes."""

    def __init__(self, run: Run, rng: Random) -> None:
        self._run, self._rng = run, rng
        self._factors = {kind: rng.choice(_FACTORS) for kind in _WEIGHTS}
        for kind in ("complete", "fail", "reach_deadline"):
            self._factors[kind] = self._factors[kind] or 0.5
        if any(getattr(node, "compensated_by", None) for node in run.case.nodes.values()):
            self._factors["compensate"] *= 3
        self._generosity = rng.choice((0, 0.3, 0.8))
        self._asides_left = rng.choice((0, 0, 1, 2, 3))
        # The other runs go anywhere, so that the invariants see what a ruling in doubt touches.
        self._avoids_doubts = rng.random() < 0.75
        run.background = restarts if rng.random() < 0.08 else quiet

    def start(self, route: list[Hop]) -> None:
        """Start an instance, and lead it along the route."""
        run, rng = self._run, self._rng
        top = run.case.by_id[run.case.process]
        variables = run.payloads.at_start(rng, wishes_of(route))
        events, event = [event.id for event in top.start_events[None]], None
        if len(events) > 1 and "start.event" in run.moves.capabilities:
            event = route[0].place[1] if route else rng.choice([None, *events])
        run.send(commands.Start(top.id, FrozenMap(variables), event))
        lead(run, route, rng)

    def move(self) -> bool:
        """False once nothing more of interest can happen."""
        run, rng, factors = self._run, self._rng, self._factors
        kinds = [it for it in _WEIGHTS if factors[it] and next(run.moves.of(it, run.view), None)]
        self._asides_left -= _PROGRESS.keys().isdisjoint(kinds)
        if not kinds or self._asides_left < 0:
            return False
        waiting = bool(run.view.waiting)
        [kind] = rng.choices(kinds, [_WEIGHTS[it][waiting] * factors[it] for it in kinds])
        options = run.options(kind)
        if kind == "refused" and rng.random() < 0.6:
            # A stale outcome does most harm where a later attempt is under way.
            busy = {(work.process, work.node) for work in run.view.work}
            late = (each for each in options if not isinstance(each.command, commands.Expire))
            options = [each for each in late if each.place in busy] or options
        if kind == "compensate":
            factors["corrupt"] = 200  # two rare moves would hardly ever meet
        if kind == "expire":
            factors["refused"] += 4  # a worker that has lost its lock is often only slow
        option = rng.choice(options)
        given = run.payloads.with_output(option, rng) if rng.random() < 0.8 else option
        filled = run.payloads.filled(given, rng, self._generosity)
        command = next(filter(run.moves.allows, (filled, given.command)), option.command)
        if not (self._avoids_doubts and run.avoids(command)):
            run.send(command)
        return True
