"""What a story calls a process, a node, and the place of some work or of an incident."""

from collections import Counter
from collections.abc import Iterable, Sequence

from unstuck.models.observation import IncidentView, WorkView
from unstuck.models.process import Process
from unstuck.models.scenario.selectors import ordinals_of

_MOST_PLACES = 8


class Naming:
    """`top` is the process that was started. A place in any other names its process too."""

    def __init__(self) -> None:
        self.top = ""
        self.processes: dict[str, Process] = {}
        self._namesakes: dict[str, Counter[str]] = {}

    def learn(self, processes: Iterable[Process]) -> None:
        for process in processes:
            if self.processes.get(process.id) is not process:
                self.processes[process.id] = process
                self._namesakes[process.id] = Counter(node.name for node in process.nodes)

    def places(self, views: Sequence[WorkView | IncidentView]) -> str:
        places = sorted(map(self.place, views))
        more = f" and {len(places) - _MOST_PLACES} more" if len(places) > _MOST_PLACES else ""
        return ", ".join(places[:_MOST_PLACES]) + more

    def place(self, view: WorkView | IncidentView) -> str:
        process, ordinals = getattr(view, "process", self.top), ordinals_of(view)
        place = self.node(process, view.node)
        place += f" #{'.'.join(map(str, ordinals))}" if ordinals else ""
        return place if process == self.top else f"{place} in {self.process(process)}"

    def node(self, process: str, id: str) -> str:
        """Its name, with its id too if another node has that name."""
        nodes = self.processes[process].by_id if process in self.processes else {}
        name = nodes[id].name if id in nodes else ""
        shared = name and self._namesakes[process][name] > 1
        return _quoted(name.strip() or id) + (f" ({_quoted(id)})" if shared else "")

    def process(self, id: str) -> str:
        return _quoted((self.processes[id].name.strip() if id in self.processes else "") or id)


def _quoted(name: str) -> str:
    return f'"{" ".join(name.split())}"'
