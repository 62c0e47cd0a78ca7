"""Options that several commands share."""

from typing import Annotated

import typer

Db = Annotated[
    str | None,
    typer.Option(
        "--db", metavar="STORE", envvar="UNSTUCK_DB", help="A SQLite file, or postgresql://..."
    ),
]
Module = Annotated[
    str | None,
    typer.Option(
        "--module",
        metavar="MODULE",
        envvar="UNSTUCK_MODULE",
        help="The workers' module, if the model's expressions call its functions.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Data = Annotated[bool, typer.Option("--data", help="Also show the values of variables.")]
Who = Annotated[
    str | None, typer.Option(metavar="NAME", help="For the record. By default, your login.")
]
Why = Annotated[str | None, typer.Option(metavar="TEXT", help="For the record.")]
Variables = Annotated[
    str | None,
    typer.Option(metavar="JSON|FILE", help="""Such as '{"amount": 42}', or a file of that."""),
]

INCIDENT = typer.Argument(
    metavar="INCIDENT", help="Its id, or the id or instance key of an instance that has just one."
)
IncidentArgument = Annotated[str, INCIDENT]
INSTANCE = typer.Argument(metavar="INSTANCE", help="Its id or instance key.")
InstanceArgument = Annotated[str, INSTANCE]
NameArgument = Annotated[
    str,
    typer.Argument(metavar="NAME", help="An instance's id or instance key, or an incident's id."),
]
JobTypeArgument = Annotated[
    str, typer.Argument(metavar="JOB_TYPE", help="A job's type or topic, or a handler's name.")
]

Process = Annotated[str | None, typer.Option(metavar="ID", help="Only in this process.")]
Instance = Annotated[str | None, typer.Option(metavar="ID|KEY", help="Only in this instance.")]
Node = Annotated[str | None, typer.Option(metavar="ID", help="Only at this node.")]
CauseClass = Annotated[
    str | None,
    typer.Option(
        metavar="CLASS",
        help="task_error, job_exhausted, uncaught_error, expression, data_flow or child_failed.",
    ),
]
ErrorType = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this exception, such as TimeoutError.")
]
OlderThan = Annotated[
    str | None, typer.Option(metavar="AGE", help="Since the first failure, such as 30m or 2d.")
]
Text = Annotated[
    str | None, typer.Option(metavar="WORDS", help="Only with all these words in the error.")
]
At = Annotated[str | None, typer.Option(metavar="NODE", help="Only with a token at this node.")]
WaitingFor = Annotated[
    str | None, typer.Option(metavar="AGE", help="Only with a token that has waited so long: 7d.")
]
WithIncidents = Annotated[
    bool, typer.Option("--with-incidents", help="Only those with an unclosed incident.")
]
Stalled = Annotated[bool, typer.Option("--stalled", help="Only those that nothing can ever move.")]
Limit = Annotated[int, typer.Option(metavar="N", min=1, help="The size of a page.")]
After = Annotated[str | None, typer.Option(metavar="ID", help="The last id of the page before.")]

PAGE = 50
