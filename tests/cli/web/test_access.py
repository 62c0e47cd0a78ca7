"""Who gets in, and what they may see and do."""

import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest
from lxml import html
from starlette.applications import Starlette
from starlette.routing import Mount

from support.cli import UNSTUCK, unstuck
from support.shop import acts
from unstuck.cli.web.app import console_app

RETRY = {"seen": "1", "why": "it is mended"}


def get(address, **options):
    return httpx.get(address, trust_env=False, timeout=60, **options)


def every_page(client):
    """Each page that links lead to, with its text."""
    found, waiting = {}, ["./"]
    while waiting:
        if (link := waiting.pop().partition("#")[0]) and link not in found:
            answer = client.get(link, follow_redirects=True)
            assert answer.status_code == 200, link
            found[link] = answer.text
            waiting += html.fromstring(answer.content).xpath("//a/@href")
    return found


def test_nothing_is_shown_without_the_token(signed_in):
    client = signed_in()
    root = client.base_url.join("/")
    for address in (root, f"{root}?token=wrong", f"{root}?token=é", f"{root}incidents"):
        answer = get(address)
        assert (answer.status_code, "location" in answer.headers) == (403, False)
    assert get(client.base_url).status_code == 403
    assert get(client.base_url, headers={"Cookie": "unstuck-console=wrong"}).status_code == 403
    (cookie,) = client.cookies.jar
    assert f"{cookie.path}/" == client.base_url.path != "/"
    assert "frame-ancestors 'none'" in client.get("").headers["content-security-policy"]


def test_a_foreign_host_or_origin_is_refused(engine, signed_in, incident):
    client, form = signed_in(), f"retry?incident={incident}"
    cookie = {"Cookie": f"unstuck-console={client.cookies['unstuck-console']}"}
    for host in ("shop.example", "127.0.0.1.shop.example", "[", ""):
        assert client.get("", headers={"Host": host, **cookie}).status_code == 400
    for origin in ("http://shop.example", "http://127.0.0.1", "null", ""):
        assert client.post(form, data=RETRY, headers={"Origin": origin}).status_code == 403
    assert acts(engine) == []
    assert client.post(form, data=RETRY).status_code == 303


def test_no_get_changes_anything_and_values_are_hidden_unless_allowed(engine, signed_in, incident):
    client = signed_in()
    pages = every_page(client)
    assert {"retry", "resolve", "give-up", "cancel"} <= {it.partition("?")[0] for it in pages}
    client.get("retry", params={"incident": incident, **RETRY})
    assert acts(engine) == []
    assert [link for link, text in pages.items() if "card-secret" in text] == []
    shown = every_page(signed_in(show_variables=True))
    assert "card-secret" in shown[f"instance?id={engine.instance('A-1').id}"]


def test_a_read_only_console_offers_no_act_and_takes_none(engine, signed_in, incident):
    client = signed_in(read_only=True)
    assert not any('method="post"' in text for text in every_page(client).values())
    assert client.post(f"retry?incident={incident}", data=RETRY).status_code == 403
    assert acts(engine) == []


def test_a_mounted_console_takes_its_user_from_the_application(engine, serve, incident):
    console = console_app(engine, user=lambda request: request.headers.get("x-test-user"))
    address = serve(Starlette(routes=[Mount("/ops/console", console)]))
    assert get(f"{address}/ops/console/").status_code == 403
    headers = {"x-test-user": "grace", "Origin": address}
    with httpx.Client(base_url=f"{address}/ops/console/", headers=headers, trust_env=False) as it:
        assert len(every_page(it)) > 10
        answer = it.post(f"retry?incident={incident}", data=RETRY, follow_redirects=True)
    assert (answer.status_code, answer.url.path) == (200, "/ops/console/instance")
    assert [each.who for each in acts(engine)] == ["grace"]
    with pytest.raises(TypeError, match="plain function"):
        console_app(engine, user="grace")


def test_the_command_prints_its_address_serves_loopback_alone_and_stops(engine, store):
    command = [UNSTUCK, "console", "--db", store, "--port", "0", "--who", "ada", "--read-only"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as it:
        try:
            address = it.stdout.readline().strip()
            assert "ada, read-only" in get(address, follow_redirects=True).text
            sockets = psutil.Process(it.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        finally:
            it.send_signal(signal.SIGINT)
        assert (it.wait(60), "Traceback" in it.stderr.read()) == (0, False)


def test_the_command_says_when_its_port_is_taken(engine, store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = unstuck("console", "--db", store, "--port", taken.getsockname()[1])
    assert (done.returncode, "--port" in done.stderr) == (2, True)


def test_without_the_extra_the_command_says_so_and_show_still_saves_a_page(engine, store, tmp_path):
    def run(*arguments):
        hidden = "import sys; sys.modules.update(starlette=None, uvicorn=None)"
        code = f"{hidden}; from unstuck.cli.main import main; main()"
        command = [sys.executable, "-c", code, *arguments, "--db", store]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    assert "unstuck[console]" in run("console").stderr
    assert run("show", "A-2", "--html", "a.html").returncode == 0
    assert "cannot be negative" in (tmp_path / "a.html").read_text()
