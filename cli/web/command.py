"""`unstuck console`."""

import os
import socket
from contextlib import suppress
from typing import Annotated

import typer

from unstuck.cli.console import misuse
from unstuck.cli.operating import options as o
from unstuck.cli.operating.opening import opened
from unstuck.cli.operating.output import note, say


def console(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 chooses a free one.")
    ] = 8765,
    read_only: Annotated[bool, typer.Option("--read-only", help="Allow no acts.")] = False,
    data: o.Data = False,
    who: o.Who = None,
    db: o.Db = None,
    module: o.Module = None,
) -> None:
    """Serve a web console, to this machine only.

    Open the address that it prints. The token in that address lets its holder in.
    """
    try:
        import uvicorn

        from unstuck.cli.web.access import TokenSession
        from unstuck.cli.web.app import standalone_app
    except ModuleNotFoundError as error:
        misuse(f"the console needs {error.name}: install unstuck with its extra, unstuck[console]")
    from unstuck.engine.runtime.operating import operator

    with opened(db, module) as engine, _listener(port) as listener:
        session = TokenSession(operator(who, None).who or "")
        app = standalone_app(engine, session, read_only, data)
        # The access log would hold the token and the instance keys.
        config = uvicorn.Config(app, log_config=None, access_log=False, proxy_headers=False)
        say(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={session.token}")
        note("Open that address in a browser. Ctrl-C stops the console.")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        misuse(
            f"port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose one with --port."
        )
