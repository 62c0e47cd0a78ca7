"""The models that the tests search exhaustively, with the bound and the size of each search.

The tests pin these counts. A change is a change in what the core can do, in what the judge
remembers, or in the commands that are tried: find out which before updating it.
"""

from typing import NamedTuple


class Search(NamedTuple):
    """`held` counts the states from which no end is in reach."""

    about: str
    failures: int
    states: int
    edges: int
    depth: int
    held: int


SEARCHES = {
    "both_layers": Search("A job with both layers of retry", 3, 285, 2908, 8, 1),
    "deadline": Search("The same, with timer and error boundaries", 2, 203, 2226, 7, 3),
    "reminders": Search("A repeating timer and a message boundary", 1, 62, 733, 5, 1),
    "fork_and_join": Search("A parallel fork and join", 2, 192, 2298, 8, 17),
    "choices": Search("Inclusive and exclusive gateways, and a link", 1, 636, 7749, 8, 43),
    "rework": Search("A cycle through a gateway", 1, 39, 352, 5, 2),
    "parallel_items": Search("Two iterations that collect outputs", 2, 212, 2479, 7, 17),
    "first_to_finish": Search("A completion condition, a sequence and a loop", 1, 164, 1729, 8, 8),
    "call": Search("A call with a policy and a boundary", 2, 213, 2571, 9, 1),
    "saga": Search("Compensation", 1, 170, 1707, 8, 6),
    "events": Search("An event-based gateway, messages and signals", 1, 100, 892, 7, 12),
    "scopes": Search("A sub-process with an escalation", 1, 63, 657, 6, 1),
    "terminate": Search("A terminate end", 1, 17, 138, 4, 1),
    "listeners": Search("Five kinds of event sub-process", 1, 474, 5327, 7, 24),
    "nested": Search("An iterated call within a loop", 1, 344, 3713, 8, 12),
    "missing_data": Search("Mappings and expressions that fail", 1, 101, 1220, 7, 7),
    "late_failures": Search("Failures after the work is done", 1, 332, 3818, 8, 20),
}
