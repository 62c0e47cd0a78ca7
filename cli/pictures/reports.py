"""The reports of `conform`, `replay` and `play`: one page each, fit to attach to a bug."""

from collections.abc import Iterable, Iterator

from unstuck.cli.pictures.pages import page
from unstuck.cli.pictures.playback import Playback, playback_of
from unstuck.cli.verdicts.terminal import conclusion, evidence
from unstuck.invariants import kit
from unstuck.invariants.kit.scenario_runs import ScenarioRun
from unstuck.invariants.story import Story, tell
from unstuck.models.observation import Greeting

_REFERENCE = "unstuck"


def conform_report(verdicts: kit.Verdicts) -> bytes:
    """Each cause has its story, and those that count against the engine come first."""
    told = sorted(verdicts.findings, key=lambda each: not verdicts.counts(each))
    return page(
        "conform",
        root=None,
        verdicts=verdicts,
        conclusion=conclusion(verdicts),
        evidence=evidence,
        stories=list(_finding_playbacks(told, verdicts.greeting)),
    )


def replay_report(played: ScenarioRun) -> bytes:
    scenario = played.scenario
    playbacks = [playback for _, playback in _finding_playbacks(played.findings, played.greeting)]
    if not playbacks:
        story = tell(scenario.processes, played.transcript)
        playbacks = [
            playback_of(story, on_reference=_is_reference(played.greeting), scenario=scenario)
        ]
    return page("replay", root=None, played=played, playbacks=playbacks)


def session_report(title: str, story: Story) -> bytes:
    return page("session", root=None, title=title, playback=playback_of(story, on_reference=True))


def _finding_playbacks(
    found: Iterable[kit.EngineFinding], greeting: Greeting | None
) -> Iterator[tuple[kit.EngineFinding, Playback]]:
    for each in found:
        story = tell(each.scenario.processes, each.transcript, each.violation)
        yield each, playback_of(story, on_reference=_is_reference(greeting), scenario=each.scenario)


def _is_reference(greeting: Greeting | None) -> bool:
    return greeting is not None and greeting.engine == _REFERENCE
