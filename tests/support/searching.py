"""Engines for the search's own tests: the reference engine, seen from outside or with a fault."""

import random

from attrs import evolve

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.analysis.inputs import made_up_variables
from unstuck.invariants.search import Case
from unstuck.models.codecs import to_data
from unstuck.models.commands import Restart, Retry, Start
from unstuck.models.scenario import Names


def case_of(*processes):
    return Case(processes, processes[0].id, made_up_variables(processes))


class Outside:
    """Shows nothing but the protocol, and keeps what it was sent with no ids in it."""

    def __init__(self, capabilities=None):
        self.engine, self.capabilities = ReferenceAdapter(), capabilities
        self.loads, self.commands, self.moves = [], [], []

    def hello(self):
        greeting = self.engine.hello()
        return evolve(greeting, capabilities=frozenset(self.capabilities or greeting.capabilities))

    def load(self, command):
        self.loads.append(command)
        return self.engine.load(command)

    def send(self, command):
        if isinstance(command, Start):
            self.names = Names()
        move = self.names.symbolic(command)
        self.commands.append(command)
        place = move.selector and (move.selector.node, move.selector.ordinal, move.selector.over)
        self.moves.append((to_data(move.command), place))
        observation = self.shown(command, self.engine.send(command))
        self.names.see(observation)
        return observation

    def shown(self, command, observation):
        return observation


class Shuffling(Outside):
    def __init__(self):
        super().__init__()
        self.chance = random.Random(1)

    def shown(self, command, observation):
        lists = {name: getattr(observation, name) for name in ("work", "incidents", "tokens")}
        mixed = {name: tuple(self.chance.sample(each, len(each))) for name, each in lists.items()}
        return evolve(observation, **mixed)


class ForgetsItsFlag(Outside):
    """A restart loses "active with incidents"."""

    def shown(self, command, observation):
        return evolve(observation, has_incidents=False) if command == Restart() else observation


class IgnoresRetriesOfLaterIterations(Outside):
    """It accepts a retry of any ordinal but the first, and does nothing."""

    def send(self, command):
        if isinstance(command, Retry):
            now = self.engine.refuse(None)
            for incident in now.incidents:
                later = incident.iteration and incident.iteration.ordinal
                if incident.id == command.incident and incident.state == "open" and later:
                    return now
        return super().send(command)
