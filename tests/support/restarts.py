"""A scenario with a restart after every step."""

from attrs import evolve

from support.altered import played
from unstuck.models.commands import Restart
from unstuck.models.scenario import Expectation, Move, ScenarioStep

# A restart offers work again, under a new id and with the data as it then is (STORE-4). These two
# follow one hand-out from step to step, so they allow a restart only while no work is in flight.
FOLLOW_ONE_HAND_OUT = {
    "raise/the-snapshot-is-from-when-the-work-was-handed-out",
    "retry/a-resolve-during-a-retry-moves-one-token",
}


def with_restarts(scenario):
    restart = ScenarioStep(Move(Restart()), (Expectation("STORE-1", "unchanged", True),))
    busy = set()
    if scenario.id in FOLLOW_ONE_HAND_OUT:
        busy = {at for at, (_, answer) in enumerate(played(scenario).transcript[1:]) if answer.work}
    steps = []
    for at, step in enumerate(scenario.steps):
        steps += [step] if at in busy else [step, restart]
    return evolve(scenario, steps=tuple(steps))
