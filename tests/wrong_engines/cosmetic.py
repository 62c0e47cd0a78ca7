"""Faults in what an engine shows, by the field that shows each. A real engine has them all."""

from attrs import evolve

from unstuck.spec import INCIDENT
from wrong_engines.patching import notes, showing


@showing
def raises_are_logged_twice(seen, command):
    return evolve(seen, logs=seen.logs * 2)


@showing
def retries_show_a_second_token(seen, command):
    retried = {each.activation for each in seen.incidents if each.state == "retrying"}
    extra = (evolve(each, state="active") for each in seen.tokens if each.activation in retried)
    return evolve(seen, tokens=(*seen.tokens, *extra))


@showing
def flag_stays_set_after_a_retry(seen, command):
    retried = any(each.closed_by == "retry" for each in seen.incidents)
    return evolve(seen, has_incidents=seen.has_incidents or retried)


@showing
def closing_sets_the_last_failure(seen, command):
    def shown(incident):
        if incident.state not in INCIDENT.final:
            return incident
        return evolve(
            incident, last_failed_at=notes().setdefault(("closed", incident.id), seen.now)
        )

    return evolve(seen, incidents=tuple(map(shown, seen.incidents)))


COSMETIC = {
    "logs": raises_are_logged_twice,
    "tokens": retries_show_a_second_token,
    "has_incidents": flag_stays_set_after_a_retry,
    "incident.last_failed_at": closing_sets_the_last_failure,
}
