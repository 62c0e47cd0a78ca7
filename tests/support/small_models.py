"""Models small enough to search whole. Together they use every element and take every edge."""

from attrs import evolve

from unstuck.analysis.inputs import made_up_variables
from unstuck.invariants.exhaustive import Bounds
from unstuck.invariants.exhaustive.actions import MISUSE, USUAL
from unstuck.invariants.search import Case
from unstuck.models.builder import (
    ProcessBuilder,
    after,
    condition,
    every,
    for_each,
    loop_while,
    message,
    on_date,
    repeat,
    retry_after,
    signal,
)
from unstuck.models.elements import Compensate, Error, ErrorRule, Escalation, Link, Terminate
from unstuck.models.expressions import feel
from unstuck.models.values import freeze
from unstuck.spec.searches import SEARCHES

SMALL = {}


def case_of(*builders, **choices):
    """The first process is the one to start. Variables that are not given are made up."""
    processes = tuple(each.build() for each in builders)
    return Case(processes, processes[0].id, {**made_up_variables(processes), **choices})


def begin(id="main"):
    return ProcessBuilder(id).start()


def small(model):
    bounds = Bounds(failures=SEARCHES[model.__name__].failures, kinds=USUAL + MISUSE)
    SMALL[model.__name__] = model(), bounds


@small
def both_layers():
    policies = {"policy": retry_after(2), "incident_policy": retry_after(5, 7)}
    return case_of(begin().job("charge", **policies).end())


@small
def deadline():
    main = begin().job("charge", policy=retry_after(2), incident_policy=retry_after(5)).end()
    main.boundary("late", after("PT10S"), on="charge").end()
    return case_of(main.boundary("declined", Error("no"), on="charge").task("tell").end())


@small
def reminders():
    main = begin().task("review").end()
    main.boundary("remind", every("R2/PT10S"), on="review", interrupting=False).end()
    return case_of(main.boundary("withdrawn", message("stop"), on="review").end())


@small
def fork_and_join():
    main = begin().parallel("fork").task("left").parallel("join").user_task("sign").end()
    return case_of(main.at("fork").task("right").to("join"))


@small
def choices():
    main = begin().inclusive("split").when("=a").task("left").inclusive("join").exclusive("again")
    main.when("=c = true").throw("jump", Link("on")).at("again").when("=c = null").end()
    main.catch("land", Link("on")).end()
    return case_of(main.at("split").when("=b").task("right").to("join"), c=(True, False, None))


@small
def rework():
    main = begin().exclusive("merge").task("draft").exclusive("good").when("=ok").end()
    return case_of(main.at("good").otherwise().to("merge"))


@small
def parallel_items():
    loop = for_each("item", "=items", collect=("results", "=result"))
    return case_of(begin().task("each", loop=loop).end(), items=(freeze(["a", "b"]), freeze([])))


@small
def first_to_finish():
    loop = repeat(2, until="=numberOfCompletedInstances = 1")
    main = begin().task("ask", loop=loop).task("twice", loop=repeat(2, sequential=True))
    return case_of(main.task("poll", loop=loop_while("=more", maximum=2)).end())


@small
def call():
    main = begin().call("ship", "child", incident_policy=retry_after(5)).end()
    main.boundary("lost", Error("lost"), on="ship").end()
    return case_of(main, begin("child").task("pack").job("send", retries=1).end())


@small
def saga():
    main = begin().task("book").task("unbook", compensates="book")
    main.task("pay").task("refund", compensates="pay")
    return case_of(main.throw("undo", Compensate()).end("gave_up", Error("failed")))


@small
def events():
    main = begin().event_gateway("race").catch("paid", message("paid", "=order"))
    main.receive("confirmed", message("confirmed")).throw("announce", signal("done")).end()
    main.at("race").catch("expired", on_date("1970-01-02T00:00:00Z")).end("told", message("sorry"))
    main.at("race").catch("closed", signal("closed")).task("check").catch("ready", condition("=ok"))
    return case_of(main.end().start("by_post", message("letter")).to("check"))


@small
def scopes():
    main = begin()
    with main.sub_process("handle"):
        main.start("inner").task("work").throw("raise", Escalation("slow")).task("rest").end()
        with main.event_sub_process("on_abort"):
            main.start("abort", message("abort")).task("clean").end()
    main.pass_through("map", inputs={"x": "=1"}, outputs={"y": "=x"}).end()
    main.boundary("slow", Escalation("slow"), on="handle", interrupting=False)
    return case_of(main.end())


@small
def terminate():
    main = begin().task("first").parallel("fork").job("cut_short").end()
    main.at("fork").end("stop", Terminate())
    return case_of(main.at("fork").pass_through("running").pass_through("on").end())


@small
def listeners():
    main = begin()
    with main.sub_process("guarded"):
        main.task("work").throw("milestone").end("raise", Escalation("slow"))
        main.boundary("recalled", signal("recall"), on="work").end("heard", signal("heard"))
        main.boundary("over", condition("=total >= 10"), on="work").throw("say", message("over"))
        for name, trigger in {
            "error": Error("no", code_variable="code"),
            "escalation": Escalation("slow"),
            "timer": after("PT5S"),
            "signal": signal("stop"),
            "condition": condition("=total < 0"),
        }.items():
            with main.event_sub_process(f"on_{name}"):
                main.start(name, trigger).task(f"after_{name}").end()
    return case_of(main.end("undo", Compensate()), total=(1, 10, -1))


@small
def nested():
    main = begin()
    with main.sub_process("rounds", loop=loop_while("=loopCounter < 2", test_before=True)):
        mapping = {"arguments": {"n": "=loopCounter"}, "returns": {"last": "=n"}}
        main.start("round").call("each", "child", loop=repeat(2), **mapping).end()
    main.task("pick", outputs={"big": "=size > 1"}, merge_results=False).when("=big").end("large")
    return case_of(
        main.at("pick").end("any").at("pick").end("also"), begin("child").task("do").end()
    )


@small
def missing_data():
    main = begin().task("load", inputs={"x": "${a}"}, outputs={"y": "${b}"})
    main.task("each", loop=for_each("item", "${items}")).receive("wait", message("go", "${key}"))
    return evolve(case_of(main.end(), items=(freeze([1]),)), fixed=freeze({}))


@small
def late_failures():
    main = begin().task("poll", loop=loop_while("=more", maximum=2))
    main.job("map", retries=1, outputs={"y": "${b}"}).end()
    case = case_of(main.boundary("refused", Error("no"), on="map").end(), more=(False, None))
    rules = (ErrorRule(feel("more = null"), "no"),)
    nodes = [evolve(it, error_rules=rules) if it.id == "map" else it for it in case.nodes.values()]
    return evolve(
        case, processes=(evolve(case.processes[0], nodes=tuple(nodes)),), fixed=freeze({})
    )


def long_haul():
    """Far too large to search whole: ten jobs with both layers of retry, under one deadline."""
    main = begin()
    with main.sub_process("all"):
        main.start("first")
        for number in range(10):
            main.job(f"job_{number}", policy=retry_after(2), incident_policy=retry_after(5))
    return case_of(main.end().boundary("late", after("PT1H"), on="all").end())
