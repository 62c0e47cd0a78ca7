"""Random models with the mistakes that people make: any fork closed by any join, stray flows."""

from itertools import count

from unstuck.models.builder import (
    ProcessBuilder,
    after,
    every,
    for_each,
    loop_while,
    message,
    repeat,
    retry_after,
    signal,
)
from unstuck.models.elements import Compensate, Error, Escalation, Terminate

CONDITIONS = ("=a", "=b", "=not(a)", "=n > 1", "=own", "=a and b")
MAPPINGS = ({"own": "=a"}, {"own": "=true"}, {"own": "=false"}, {"b": "=false"}, {"seen": "=n"})


def careless_model(rng):
    """The process to start, and perhaps one that it calls."""
    children, ids = [], count()
    main = _Drawer(rng, "main", ids, children).process(rng.randint(2, 6))
    return [main, *children]


def racing_model(rng):
    """Parallel branches that share variables, messages and a fate, so that their order matters."""
    drawer = _Drawer(rng, "main", count(), [None])
    model = drawer.model.start("start").user_task("before", outputs={"own": "=false"})
    with model.sub_process("scope"):
        model.start("inner").parallel("fork")
        joins = rng.random() < 0.6
        for _ in range(rng.choice((2, 2, 3))):
            model.at("fork")
            for _ in range(rng.randint(1, 2)):
                drawer.racing_step()
            model.to("join") if joins else drawer.end()
        if joins:
            model.at(None).parallel("join")
            if rng.random() < 0.5:
                drawer.racing_step()
            drawer.end()
    model.user_task("after")
    drawer.end()
    if rng.random() < 0.5:
        trigger = rng.choice((after("PT2H"), message("m"), Escalation("up")))
        model.boundary("event", trigger, on="scope", interrupting=rng.random() < 0.7)
        drawer.racing_step()
        drawer.end()
    return [model.build()]


class _Drawer:
    def __init__(self, rng, id, ids, children):
        self.rng, self.model, self.ids, self.children = rng, ProcessBuilder(id), ids, children
        self.mapping = rng.choice((0.1, 0.8))  # the share of tasks that map their results

    def process(self, size):
        self.scope(size)
        return self.model.build()

    def fresh(self, stem):
        return f"{stem}{next(self.ids)}"

    def scope(self, size):
        self.model.start(self.fresh("start"))
        self.block(size)
        self.end()
        if self.rng.random() < 0.12:
            with self.model.event_sub_process(self.fresh("on")):
                trigger = self.rng.choice((message("m"), after("PT2H"), Escalation("up")))
                self.model.start(self.fresh("by"), trigger, interrupting=self.rng.random() < 0.5)
                self.step()
                self.end()

    def end(self):
        results = (None,) * 8 + (Terminate(), Error("E"), Compensate(), Escalation("up"))
        self.model.end(self.fresh("end"), self.rng.choice(results))

    def block(self, size):
        """Goes on from the builder's last node, and returns its own."""
        rng, model = self.rng, self.model
        if size <= 1:
            return self.step()
        shape, part = rng.random(), rng.randint(1, size - 1)
        if shape < 0.3:
            self.block(part)
            return self.block(size - part)
        if shape < 0.8:
            return self.branches(part, size - part)
        if shape < 0.88:
            model.exclusive(head := self.fresh("again")).user_task(self.fresh("step"))
            self.block(size - 1)
            model.exclusive(tail := self.fresh("done")).when(rng.choice(CONDITIONS)).to(head)
            model.at(tail).otherwise()
            return self.step()
        with model.sub_process(id := self.fresh("scope"), loop=self.loop()):
            self.scope(size - 1)
        return self.guarded(id)

    def branches(self, *sizes):
        rng, model = self.rng, self.model
        kinds = ("parallel",) * 4 + ("exclusive",) * 3 + ("inclusive",)
        kind, split, merge = rng.choice(kinds), self.fresh("split"), self.fresh("merge")
        getattr(model, kind)(split)
        for at, size in enumerate((*sizes, 1) if rng.random() < 0.25 else sizes):
            model.at(split)
            if kind != "parallel":
                model.when(rng.choice(CONDITIONS)) if at else model.otherwise()
            self.block(size)
            self.end() if at and rng.random() < 0.12 else model.to(merge)
        getattr(model.at(None), kind if rng.random() < 0.8 else rng.choice(kinds))(merge)
        return merge

    def step(self):
        rng, model, id = self.rng, self.model, self.fresh("step")
        kind, options = rng.random(), {}
        if kind < 0.16:
            model.catch(id, rng.choice((after("PT1H"), message("m"), message("k"), signal("s"))))
            return id
        if kind < 0.19:
            model.throw(id, rng.choice((signal("s"), Compensate(), Escalation("up"))))
            return id
        if kind < 0.27:
            model.pass_through(id, outputs=rng.choice(MAPPINGS))
            return id
        if rng.random() < self.mapping:
            options = {"outputs": rng.choice(MAPPINGS), "merge_results": rng.random() < 0.3}
        if rng.random() < 0.1:
            options["incident_policy"] = retry_after(60)
        if kind < 0.34 and not self.children:
            self.children.append(None)
            self.children[0] = _Drawer(rng, "child", self.ids, self.children).process(2)
            model.call(id, "child", return_all=rng.random() < 0.5, **options)
        else:
            work = rng.choice(
                (model.task, model.user_task, lambda *id, **it: model.job(*id, retries=2, **it))
            )
            work(id, loop=self.loop(), **options)
        if rng.random() < 0.12:
            model.task(self.fresh("undo"), compensates=id).at(id)
        return self.guarded(id)

    def racing_step(self):
        rng, model, id = self.rng, self.model, self.fresh("step")
        kind = rng.random()
        if kind < 0.15:
            model.catch(id, rng.choice((after("PT1H"), message("m"), signal("s"))))
        else:
            source = rng.choice(("=true", "=false", "=not(own)"))
            outputs = {"own": source} if rng.random() < self.mapping else None
            model.user_task(id, outputs=outputs, merge_results=rng.random() < 0.5)
            if kind > 0.85:
                model.user_task(self.fresh("undo"), compensates=id).at(id)
            self.guarded(id)
        if rng.random() < self.mapping / 2:
            model.exclusive(split := self.fresh("split")).when(rng.choice(("=own", "=own", "=a")))
            model.user_task(self.fresh("step")).exclusive(merge := self.fresh("merge"))
            model.at(split).otherwise().to(merge)

    def loop(self):
        loops = (
            repeat(2),
            repeat(2, sequential=True),
            repeat(2, until="=a"),
            for_each("item", "=items"),
            loop_while("=b", maximum=2),
        )
        return self.rng.choice(loops) if self.rng.random() < 0.15 else None

    def guarded(self, host):
        rng, model = self.rng, self.model
        if rng.random() > 0.2:
            return host
        trigger = rng.choice(
            (after("PT30M"), after("PT3H"), every("R2/PT1H"), message("k"), Error("E"))
        )
        interrupting = isinstance(trigger, Error) or rng.random() < 0.5
        model.boundary(self.fresh("event"), trigger, on=host, interrupting=interrupting)
        model.user_task(self.fresh("react"))
        if rng.random() < 0.6:
            self.end()
            model.at(host)
            return host
        model.exclusive(rejoined := self.fresh("rejoin")).at(host).to(rejoined)
        return rejoined
