"""What clients know of a run, in an order that owes nothing to ids or to an engine's lists."""

import math
from collections import deque

from unstuck.models.observation import IncidentView, Observation, SubscriptionView, WorkView
from unstuck.models.scenario.selectors import ordinals_of
from unstuck.spec.incident import WAITING

_REMEMBERED = 6


class ClientView:
    """Work and incidents are sorted by place, then by age. What still ties is alike to them.

    `withdrawn` is the latest work that is no longer on offer, and `deadline` is when something
    next falls due, as far as is known. All else is there once an observation has been seen.
    """

    def __init__(self) -> None:
        self.work: list[WorkView] = []
        self.withdrawn: deque[WorkView] = deque(maxlen=_REMEMBERED)
        self._ages: dict[tuple[str, str | None], int] = {}
        self._age = 0
        self._turns: dict[str, int] = {}

    def see(self, observation: Observation, deadline: float | None = None) -> None:
        self._age += 1
        self.latest, self.deadline = observation, deadline
        offered = {work.id for work in observation.work}
        self.withdrawn.extend(work for work in self.work if work.id not in offered)
        self.work = sorted(observation.work, key=self._rank)
        self.incidents = sorted(observation.incidents, key=self._rank)
        # Twins are alike only until one is picked, so they keep the order that they first had.
        for views in (self.work, self.incidents):
            for each in views:
                for name in _names(each):
                    self._turns.setdefault(name, len(self._turns))

    @property
    def active(self) -> bool:
        return self.latest.status == "active"

    @property
    def waiting(self) -> list[IncidentView]:
        """The incidents that an operator can act on."""
        return [each for each in self.incidents if each.state in WAITING]

    @property
    def subscriptions(self) -> list[SubscriptionView] | None:
        shown = self.latest.subscriptions
        if shown is None:
            return None
        return sorted(shown, key=lambda each: (each.process, each.node, each.name, each.key or ""))

    def _rank(self, view: WorkView | IncidentView) -> tuple[object, ...]:
        ages, age = self._ages, self._age
        entries = (*(view.via or ()), view.activation)
        return (
            getattr(view, "process", ""),
            view.node,
            ordinals_of(view),
            [ages.setdefault(("activation", each), age) for each in entries],
            ages.setdefault((type(view).__name__, view.id), age),
            [self._turns.get(name, math.inf) for name in _names(view)],
        )


def _names(view: WorkView | IncidentView) -> tuple[str, ...]:
    return (*(view.via or ()), view.activation or f"{type(view).__name__} {view.id}")
