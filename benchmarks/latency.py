"""A relay on loopback that holds all data back for a millisecond, as a network would.

It is given the server's port, prints its own, and ends when its input does.
"""

import os
import socket
import sys
import time
from contextlib import suppress
from threading import Thread

EACH_WAY = 0.001


def _relay(source: socket.socket, target: socket.socket) -> None:
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(OSError):
        while data := source.recv(1 << 20):
            time.sleep(EACH_WAY)
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def _serve(listener: socket.socket, port: int) -> None:
    while True:
        client, server = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
        for ends in (client, server), (server, client):
            Thread(target=_relay, args=ends).start()


if __name__ == "__main__":
    ours = socket.create_server(("127.0.0.1", 0))
    Thread(target=_serve, args=[ours, int(sys.argv[1])]).start()
    print(ours.getsockname()[1], flush=True)
    sys.stdin.read()
    os._exit(0)
