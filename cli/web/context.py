"""One request to the console, once it has been let in."""

from collections.abc import Mapping

from attrs import frozen
from starlette.responses import HTMLResponse, RedirectResponse, Response

from unstuck.cli.pictures.pages import link, page
from unstuck.engine import Engine


@frozen
class Context:
    """`query` has no empty values. `form` is None unless one was posted."""

    engine: Engine
    user: str
    read_only: bool
    show_variables: bool
    query: Mapping[str, str]
    form: Mapping[str, str] | None = None

    def given(self, *names: str) -> dict[str, str]:
        return {name: self.query[name] for name in names if name in self.query}

    def page(self, template: str, status: int = 200, /, **shown: object) -> Response:
        shared: dict[str, object] = {"live": True, "user": self.user, "can_act": not self.read_only}
        shared |= {"query": self.query, "now": self.engine.now()}
        return HTMLResponse(page(f"console/{template}", **shared | shown), status)


def redirect(to: str, **query: object) -> Response:
    return RedirectResponse(link(to, **query), 303)
