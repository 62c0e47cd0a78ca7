"""`unstuck show`."""

from typing import TYPE_CHECKING

from unstuck.cli.operating import options as o
from unstuck.cli.operating.naming import is_id_of
from unstuck.cli.operating.opening import opened
from unstuck.cli.operating.output import answer, fields_of, note
from unstuck.cli.output_files import Html, write_report

if TYPE_CHECKING:
    from unstuck.engine import Engine


def show(
    name: o.NameArgument,
    data: o.Data = False,
    db: o.Db = None,
    as_json: o.Json = False,
    html: Html = None,
) -> None:
    """Tell the story of an incident, or of an instance.

    An incident's has its causes, each attempt with its worker and traceback, and the names of the
    variables that have changed since. With --data, it has their values then and now.
    """
    from unstuck.cli.operating.stories import incident_lines

    with opened(db) as engine:
        if is_incident := is_id_of("incident", name, engine):
            story = engine.incident(name, data=data)
            answer(as_json, story, incident_lines(story))
        else:
            _show_instance(engine, name, data, as_json)
        if html:
            from unstuck.cli.pictures.instance import saved_instance_page

            write_report(html, saved_instance_page(engine, name, is_incident, data), private=True)


def _show_instance(engine: "Engine", name: str, data: bool, as_json: bool) -> None:
    from attrs import evolve

    from unstuck.cli.operating.stories import incident_lines, instance_lines
    from unstuck.spec.incident import INCIDENT, UNCLOSED, UNSETTLED

    story = engine.instance(name)
    if not data:
        # A correlation key is a variable's value.
        waits = tuple(evolve(each, key=None) for each in story.subscriptions)
        story = evolve(story, subscriptions=waits)
    settled = INCIDENT.states.keys() - UNSETTLED
    found = engine.incidents(instance=story.id, state=UNSETTLED, limit=o.PAGE + 1)
    found += engine.incidents(instance=story.id, state=settled, limit=o.PAGE + 1 - len(found))
    waiting = engine.work(instance=story.id, limit=o.PAGE + 1)
    incidents, work = found[: o.PAGE], waiting[: o.PAGE]
    notices = engine.notices(instance=story.id, limit=o.PAGE)
    names = {each.id: each.name for each in engine.model(story.process, story.version).nodes}
    lines = list(instance_lines(story, incidents, work, notices, names, engine.now(), data))
    unclosed = [each for each in incidents if each.state in UNCLOSED]
    if len(unclosed) == 1 and not as_json:
        lines += ["", *incident_lines(engine.incident(unclosed[0].id, data=data))]
    shown = {"variables": story.variables if data else None, "work": work, "notices": notices}
    answer(as_json, fields_of(story) | shown | {"incident_list": incidents}, lines)
    if found != incidents:
        note(f"For all its incidents: unstuck incidents --state all --instance {story.id}")
    if waiting != work:
        note(f"It has more work than the {o.PAGE} pieces that are shown.")
