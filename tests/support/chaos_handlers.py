"""The module that the chaos tests' workers run. Each effect is a line in a plain file.

A line is appended with one write, so it survives SIGKILL, and the order of lines is the real one.
"""

import json
import os
import random
import signal
import threading
import time
import uuid
from contextlib import suppress
from functools import partial

from unstuck.engine import DoNotRetry, RefusedError, UnavailableError

STEPS = ("reserve", "charge", "pack", "label", "ship")
_record = os.open(os.environ["EFFECTS"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def write(what, **details):
    line = json.dumps({"what": what, "pid": os.getpid(), **details})
    os.write(_record, f"{line}\n".encode())


def began(job):
    """Each execution returns a mark of its own, so the store shows which one it kept."""
    mark, item = uuid.uuid4().hex, job.variables.get("item")
    where = {"instance": job.instance, "node": job.node, "item": item}
    write("began", **where, key=job.idempotency_key, mark=mark)
    return mark


def step(job):
    mark = began(job)
    time.sleep(random.choice((0, 0, 0.002, 0.01)))
    if job.node == "charge" and job.variables["declined"]:
        raise DoNotRetry("declined")
    return {job.node: mark}


def act(engine, job):
    """Does as the instance's variable `does` says."""
    mark, does = began(job), job.variables.get("does")
    if does == "hang":
        threading.Event().wait()
    elif does == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    elif does == "freeze" and job.attempt == 1:
        # Between transactions: frozen within one, it would keep SQLite's only write lock.
        with engine._unit_of_work._turn:
            signal.raise_signal(signal.SIGSTOP)
    elif does == "await":
        while not os.path.exists(job.variables["file"]):
            time.sleep(0.01)
    return {"act": mark}


def hear(fact):
    if fact.kind == "incident" and fact.action == "raised":
        write("raised", incident=fact.incident, attempts=fact.attempts)
    elif fact.kind == "work" and fact.action == "completed":
        write("committed", instance=fact.instance, node=fact.node)


def give_commands(engine, orders):
    """From within the worker, so that kills and outages strike in the middle of commands too."""
    for _ in range(orders):
        with suppress(UnavailableError, RefusedError):
            key = uuid.uuid4().hex
            variables = {"items": [0, 1, 2], "declined": random.random() < 0.3}
            write("started", instance=engine.start("order", variables, key=key), key=key)
            for incident in engine.incidents(state="open", limit=3):
                engine.retry(incident.id, {"declined": False}, why=key)
                write("retried", incident=incident.id, why=key)
        time.sleep(random.uniform(0, 0.03))


def register(engine):
    for name in STEPS:
        engine.task(name)(step)
    engine.task("act")(partial(act, engine))
    engine.subscribe(hear)
    orders = int(os.environ["ORDERS"])
    threading.Thread(target=give_commands, args=(engine, orders), daemon=True).start()
    write("up")
