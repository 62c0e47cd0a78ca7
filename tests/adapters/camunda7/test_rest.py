"""The REST client against a server of the test's own, for what a healthy engine never does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from unstuck.adapters.camunda7 import Camunda7Adapter, rest
from unstuck.adapters.camunda7.deployments import Deployments
from unstuck.adapters.camunda7.rest import CamundaRefusedError, Rest
from unstuck.adapters.camunda7.worker import Worker
from unstuck.invariants.adapter import AdapterError
from unstuck.models.commands import Cancel


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.authorization = self.headers["Authorization"]
        status, body = self.server.answer(dict(parse_qsl(urlsplit(self.path).query)))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in ("CAMUNDA_USER", "CAMUNDA_PASSWORD", "CAMUNDA_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/engine-rest"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("length", [0, 99, 100, 250])
def test_every_page_is_read(server, length):
    def page(query):
        first = int(query["firstResult"])
        return 200, list(range(length))[first : first + int(query["maxResults"])]

    server.answer = page
    assert Rest(server.url).all("/job", "jobId") == list(range(length))


def test_no_work_of_the_users_is_locked_where_the_server_ignores_a_filter(server):
    """This server has no POST, so a lock would raise."""
    theirs = {"id": "1", "processDefinitionId": "theirs:1", "topicName": "pay", "retries": None}
    server.answer = lambda _: (200, [theirs])
    client = Rest(server.url)
    assert Worker(client, Deployments(client)).work() == []


def test_a_server_that_hangs_times_out(server, monkeypatch):
    monkeypatch.setattr(rest, "TIMEOUT_SECONDS", 0.05)
    released = threading.Event()
    server.answer = lambda _: (released.wait(30) and 204, b"")
    with pytest.raises(AdapterError, match=r"GET http://\S+/engine-rest/version: timed out"):
        Rest(server.url).get("/version")
    released.set()


@pytest.mark.parametrize(
    ("environment", "header"),
    [
        ({"CAMUNDA_USER": "demo", "CAMUNDA_PASSWORD": "s3cret"}, "Basic ZGVtbzpzM2NyZXQ="),
        ({"CAMUNDA_TOKEN": "s3cret\n"}, "Bearer s3cret"),
    ],
)
def test_credentials_are_sent_and_never_shown(server, monkeypatch, environment, header):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    server.answer = lambda _: (401, {"message": f"bad credentials: {header}"})
    with pytest.raises(AdapterError, match="401 Unauthorized") as raised:
        Rest(server.url).get("/version")
    assert server.authorization == header
    assert header.split()[1] not in str(raised.value)


def test_a_token_that_cannot_be_a_header_is_not_shown(server, monkeypatch):
    monkeypatch.setenv("CAMUNDA_TOKEN", "s3\ncret")
    with pytest.raises(AdapterError, match=r"^CAMUNDA_TOKEN holds characters that no token has$"):
        Rest(server.url)


@pytest.mark.parametrize("form", ["http://demo:s3cret@{}", "demo:s3cret@{}", "{}"])
def test_a_bad_url_is_refused_and_not_shown(server, form):
    with pytest.raises(AdapterError, match="URL") as raised:
        Rest(form.format(server.url.removeprefix("http://")))
    assert "s3cret" not in str(raised.value)


def test_the_engines_no_is_told_from_another_servers(server):
    server.answer = lambda _: (400, {"type": "RestException", "message": "locked by another"})
    with pytest.raises(CamundaRefusedError, match="locked by another"):
        Rest(server.url).get("/job")
    for body in (b"<html>Not found</html>", {"error": "Not Found"}):
        server.answer = lambda _, body=body: (404, body)
        with pytest.raises(AdapterError, match="usually ends in /engine-rest") as raised:
            Rest(server.url).get("/job")
        assert not isinstance(raised.value, CamundaRefusedError)


def test_a_command_before_any_start_is_refused_with_an_empty_observation(server):
    with Camunda7Adapter(server.url) as adapter:
        seen = adapter.send(Cancel())
    assert (bool(seen.rejected), seen.now, seen.status) == (True, 0, "terminated")
