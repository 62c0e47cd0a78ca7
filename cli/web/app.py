"""The console as an ASGI application.

All pages lie side by side and link to each other by relative addresses, so it works wherever it
is mounted.
"""

from collections.abc import Callable, Collection
from inspect import iscoroutinefunction
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route

from unstuck.cli.console import without_passwords
from unstuck.cli.pictures.pages import page
from unstuck.cli.web import acts, views
from unstuck.cli.web.access import HEADERS, LOOPBACK, SIGN_IN, Identify, TokenSession, check_source
from unstuck.cli.web.context import Context
from unstuck.engine import Engine, NotFoundError, PolicyError, RefusedError, StoreError

MAX_FORM_BYTES = 2 << 20

_PAGES = {
    "/": views.overview,
    "/search": views.search,
    "/incidents": views.incidents,
    "/instances": views.instances,
    "/instance": views.instance,
    "/processes": views.processes,
    "/process": views.process,
    "/audit": views.audit,
}
_FORMS = {
    "/retry": acts.retry,
    "/resolve": acts.resolve,
    "/give-up": acts.give_up,
    "/cancel": acts.cancel,
    "/retry-many": acts.retry_many,
    "/resume": acts.resume,
    "/dismiss": acts.dismiss,
}


def console_app(
    engine: Engine,
    *,
    user: Identify,
    hosts: Collection[str] = LOOPBACK,
    read_only: bool = False,
    show_variables: bool = False,
) -> Starlette:
    """The console, to mount in an ASGI application that signs its users in.

    `user` is given each request. It returns the name for the audit, or None to refuse the request.
    `hosts` are the names, without ports, by which browsers reach the application.
    """
    if not callable(user) or iscoroutinefunction(user):
        raise TypeError("user must be a plain function from a request to a name, or to None")
    names = {each.lower() for each in ([hosts] if isinstance(hosts, str) else hosts)}

    def route(path: str, view: Callable[[Context], Response]) -> Route:
        async def endpoint(request: Request) -> Response:
            check_source(request, names)
            name = await run_in_threadpool(user, request)
            if not isinstance(name, str) or not name.strip():
                raise HTTPException(403, "You are not signed in, or may not use this console.")
            if read_only and path in _FORMS:
                raise HTTPException(403, "This console is read-only.")
            form = await _form(request) if request.method == "POST" else None
            query = {key: value for key, value in request.query_params.items() if value}
            context = Context(engine, name, read_only, show_variables, query, form)
            response = await run_in_threadpool(view, context)
            response.headers.update(HEADERS)
            return response

        return Route(path, endpoint, methods=["GET", "POST"] if path in _FORMS else ["GET"])

    expected = (HTTPException, RefusedError, PolicyError, StoreError)
    return Starlette(
        routes=[route(*each) for each in (_PAGES | _FORMS).items()],
        exception_handlers=dict.fromkeys(expected, _error_page),
    )


def standalone_app(
    engine: Engine, session: TokenSession, read_only: bool, show_variables: bool
) -> Starlette:
    """What `unstuck console` serves."""
    app = console_app(engine, user=session.user, read_only=read_only, show_variables=show_variables)
    # No other address is redirected, since that would give the session's path away.
    elsewhere = Mount("", PlainTextResponse(SIGN_IN, 403, HEADERS))
    return Starlette(routes=[Route("/", session.sign_in), Mount(session.path, app), elsewhere])


async def _form(request: Request) -> dict[str, str]:
    body = bytearray()
    async for part in request.stream():
        if len(body := body + part) > MAX_FORM_BYTES:
            raise HTTPException(413, f"A form may hold up to {MAX_FORM_BYTES >> 20} MB.")
    return dict(parse_qsl(body.decode(errors="replace")))


def _error_page(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, StoreError):
        status, message = 503, without_passwords(error)
    else:
        status, message = 404 if isinstance(error, NotFoundError) else 400, str(error)
    shown = page("console/error", live=False, status=status, message=message)
    return HTMLResponse(shown, status, HEADERS)
