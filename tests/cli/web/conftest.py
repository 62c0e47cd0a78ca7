import logging
import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from support.browser import browser  # noqa: F401
from support.runtime import eventually
from support.shop import open_shop, order
from unstuck.cli.web.access import TokenSession
from unstuck.cli.web.app import standalone_app
from unstuck.engine import Engine, ManualClock


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            eventually(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(20)


@pytest.fixture
def serve():
    """Serves an ASGI application on loopback until the test ends, and gives its address."""
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(serving(app))


@pytest.fixture
def down():
    return set()


@pytest.fixture
def clock():
    return ManualClock(1_800_000_000)


@pytest.fixture
def store(tmp_path):
    return str(tmp_path / "shop.db")


@pytest.fixture
def engine(store, down, clock):
    """Order A-1 waits for its customer. The card of A-2 cannot be charged."""
    logging.disable()
    with Engine.open(store, clock=clock) as engine:
        open_shop(engine, down)
        engine.start("order", order(), key="A-1")
        engine.start("order", order(-30), key="A-2")
        engine.run_until_idle()
        yield engine
    logging.disable(logging.NOTSET)


@pytest.fixture
def console(engine, serve):
    """Starts a console as the command does, and gives the address that the command prints."""

    def console(read_only=False, show_variables=False):
        session = TokenSession("ada")
        address = serve(standalone_app(engine, session, read_only, show_variables))
        return f"{address}/?token={session.token}"

    return console


@pytest.fixture
def signed_in(console):
    """Starts a console, and gives an HTTP client that has opened its address."""
    clients = []

    def signed_in(**options):
        client = httpx.Client(trust_env=False, timeout=60)
        clients.append(client)
        address = client.get(console(**options), follow_redirects=True).url
        client.base_url = address
        client.headers["Origin"] = f"http://{address.netloc.decode()}"
        return client

    yield signed_in
    for client in clients:
        client.close()


@pytest.fixture
def incident(engine):
    return engine.incidents()[0].id
