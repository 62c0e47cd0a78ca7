"""Empty stores of each kind, which are gone when the run is over."""

import re
import secrets
import socket
import sys
from contextlib import ExitStack
from functools import cached_property
from itertools import count
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.peers import ROOT, NotMeasuredError
from benchmarks.workloads import MEMORY
from support.postgres import Postgres, binaries

STORES = ("memory", "SQLite", "PostgreSQL")


class _OnLoopback(Postgres):
    """The tests' server, but with PostgreSQL's own defaults, and reached over TCP."""

    def start(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = port = probe.getsockname()[1]
        rules = "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        (self._data / "pg_hba.conf").write_text(rules)
        options = f"-h 127.0.0.1 -p {port} -k '{self._folder}'"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", options)
        password = secrets.token_hex()
        self._local = f"host='{self._folder}' port={port} user=test dbname=postgres"
        self._address = f"postgresql://test:{password}@127.0.0.1:{port}"
        self._execute(f"ALTER ROLE test PASSWORD '{password}'")

    @property
    def pid(self) -> int:
        return int((self._data / "postmaster.pid").read_text().split()[0])

    def new_database(self) -> str:
        name = f"benchmark_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name}")
        return f"{self._address}/{name}"

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self._local, autocommit=True) as connection:
            connection.execute(statement)


class Places(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._numbers = count()

    def new(self, store: str) -> str:
        if store == "PostgreSQL":
            return self._server.new_database()
        if store == "distant PostgreSQL":
            return re.sub(r":\d+/", f":{self._relay_port}/", self._server.new_database())
        return MEMORY if store == "memory" else str(self.folder / f"{next(self._numbers)}.db")

    @property
    def server_pid(self) -> int:
        return self._server.pid

    @cached_property
    def folder(self) -> Path:
        """Beside the checkout, since the system's own may be in memory, where a sync is free."""
        (ROOT / "build").mkdir(exist_ok=True)
        return Path(self.enter_context(TemporaryDirectory(dir=ROOT / "build")))

    @cached_property
    def _relay_port(self) -> int:
        command = [sys.executable, "-m", "benchmarks.latency", str(self._server.port)]
        relay = self.enter_context(Popen(command, cwd=ROOT, stdin=PIPE, stdout=PIPE))
        return int(relay.stdout.readline())

    @cached_property
    def _server(self) -> _OnLoopback:
        if (programs := binaries()) is None:
            raise NotMeasuredError("PostgreSQL's initdb is not installed")
        server = _OnLoopback(programs)
        self.callback(server.remove)
        server.start()
        return server
