"""Engines that differ from the reference only where the contract leaves them free."""

from hashlib import blake2b
from random import Random

import attrs
from attrs import evolve

from unstuck.adapters.reference import ReferenceAdapter
from unstuck.engine.core import jobs, phases, routing
from unstuck.engine.core.tables import Deadlines
from unstuck.models.capabilities import FIELDS
from unstuck.models.observation import IncidentView, Observation, WorkView
from unstuck.spec import INCIDENT
from wrong_engines.patching import instead_of, notes, showing
from wrong_engines.variant import legal

_IDS = {"id", "incident", "activation", "via", "track", "predecessor", "matches"}
_UNORDERED = ("work", "incidents", "tokens", "tracks", "logs", "subscriptions", "matches")


def declaring(fields):
    @instead_of(ReferenceAdapter.hello)
    def hello(original, adapter):
        return evolve(original(adapter), fields=frozenset(fields))

    return hello


@instead_of(ReferenceAdapter.send)
def ids_are_translated_back(send, adapter, command):
    for name in ("work", "incident"):
        if given := getattr(command, name, None):
            command = evolve(command, **{name: notes().get(given, f"not {given}")})
    return send(adapter, command)


@legal(ids_are_translated_back)
@showing
def opaque_ids(observation, command):
    """Ids have no prefix and no order."""
    return _disguised(observation)


@legal()
@showing
def shuffled_lists(observation, command):
    """Each answer lists things in another order."""
    chance = notes().setdefault("chance", Random(0))

    def shuffled(items):
        return items and tuple(chance.sample(items, len(items)))

    for token in observation.tokens:
        if token.iteration:
            token.iteration = evolve(token.iteration, live=shuffled(token.iteration.live))
    return evolve(
        observation, **{name: shuffled(getattr(observation, name)) for name in _UNORDERED}
    )


@legal(declaring(FIELDS.keys() - {"facts", "facts.all"}))
@showing
def no_facts(observation, command):
    """It announces nothing."""
    return evolve(observation, facts=None)


@legal(declaring(FIELDS.keys() - {"facts.all"}))
@showing
def lossy_facts(observation, command):
    """About half of its facts are lost."""
    chance = notes().setdefault("chance", Random(0))
    return evolve(
        observation, facts=tuple(each for each in observation.facts if chance.random() < 0.5)
    )


@legal(declaring(()))
@showing
def fewest_fields(observation, command):
    """It shows only what every engine must."""
    unclosed = [each for each in observation.incidents if each.state not in INCIDENT.final]
    listed = {each.id for each in unclosed}
    return Observation(
        observation.rejected,
        observation.now,
        observation.status,
        tuple(WorkView(each.id, each.process, each.node) for each in observation.work),
        tuple(IncidentView(each.id, each.node, each.state) for each in unclosed),
        matches=observation.matches and tuple(filter(listed.__contains__, observation.matches)),
    )


@legal(declaring(FIELDS.keys() - {"activation", "ordinals", "via", "tracks", "incident.track"}))
@showing
def no_lineage(observation, command):
    """Nothing but its ordinal tells two tokens at one node apart."""

    def bare(views, **more):
        return tuple(
            evolve(each, activation=None, ordinals=None, via=None, **more) for each in views
        )

    return evolve(
        observation,
        work=bare(observation.work),
        tokens=bare(observation.tokens),
        incidents=bare(observation.incidents, track=None),
        tracks=None,
    )


@legal()
@instead_of(jobs.offer_again)
def same_work_ids_after_a_restart(offer_again, step, job, trigger):
    """Locks outlast a restart. The reference engine hands work out again under new ids."""
    if trigger != "release":
        offer_again(step, job, trigger)


@legal()
@instead_of(routing.take)
def siblings_in_another_order(take, step, execution, flows):
    """A fork starts its last flow first."""
    take(step, execution, flows[::-1])


class _NewestFirst(list):
    def __iter__(self):
        waiting, taken = [], 0
        while waiting := waiting + self[taken:]:
            taken = len(self)
            yield waiting.pop()


@legal()
@instead_of(phases.run)
def tokens_move_depth_first(run, step):
    """Each token goes as far as it can before the next moves, and the newest goes first."""
    step.agenda = _NewestFirst(step.agenda)
    run(step)


@legal()
@instead_of(Deadlines.first)
def tied_timers_fire_newest_first(first, deadlines):
    """Of the timers, or of the retries, that fall due together, the last one set goes first."""
    if (earliest := first(deadlines)) is None:
        return None
    rank = earliest.due, earliest.purpose == "event"
    tied = (d for d in deadlines.rows.values() if (d.due, d.purpose == "event") == rank)
    return max(tied, key=lambda deadline: deadline.id)


@legal()
@showing
def working_tokens_are_active(observation, command):
    """A token whose work has been handed out is `active`, and not `waiting`."""
    busy = {each.activation for each in observation.work}
    tokens = (
        evolve(each, state="active")
        if each.state == "waiting" and each.activation in busy
        else each
        for each in observation.tokens
    )
    return evolve(observation, tokens=tuple(tokens))


def _disguised(value, is_id=False):
    if isinstance(value, str) and is_id:
        disguise = blake2b(value.encode(), digest_size=8).hexdigest()
        notes()[disguise] = value
        return disguise
    if type(value) is tuple:
        return tuple(_disguised(each, is_id) for each in value)
    if attrs.has(type(value)):
        parts = attrs.asdict(value, recurse=False)
        return type(value)(**{name: _disguised(parts[name], name in _IDS) for name in parts})
    return value
