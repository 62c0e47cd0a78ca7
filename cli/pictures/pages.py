"""From templates to HTML. Every page stands alone, with its style and its script inside it."""

import hashlib
import json
import re
import time
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from unstuck.cli.console import counted
from unstuck.cli.pictures import keywords, overlays
from unstuck.cli.pictures.drawing import geometry
from unstuck.invariants.story import duration
from unstuck.models.scenario.selectors import ordinals_of
from unstuck.spec.clauses import CLAUSES
from unstuck.spec.incident import UNCLOSED, UNSETTLED, WAITING
from unstuck.spec.lifecycle import in_words

_LONGEST_VALUE = 4000
_CODE_SPAN = re.compile("`([^`]+)`")
# An incident's cause begins with the way to the error. The console shows that apart.
_WAY_TO_THE_ERROR = re.compile(
    r"^(the (called process \S+ failed at|job \S+ failed) [^:]+: )+(?=.)"
)


def page(template: str, **context: object) -> bytes:
    # A lone surrogate, as in a file's name, has no UTF-8.
    return _templates().get_template(f"{template}.jinja").render(context).encode(errors="replace")


def link(to: str, query: Mapping[str, object] | None = None, /, **more: object) -> str:
    """A relative address. Parameters that are None are left out."""
    given = {name: it for name, it in {**(query or {}), **more}.items() if it is not None}
    return f"{to}?{urlencode(given)}" if given else to


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{round(value, 2):.10g}" if type(value) is float else value,
    )
    script, markdown = _asset("page.js"), MarkdownIt("zero").enable(["backticks", "emphasis"])
    templates.globals.update(
        style=Markup("".join(map(_asset, ("page.css", "drawing.css", "player.css")))),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        counted=counted,
        overlaid=overlays.overlaid,
        ROW_HEIGHT=overlays.ROW_HEIGHT,
        asset=lambda name: Markup(_asset(name)),
        link=link,
        CLAUSES=CLAUSES,
        UNCLOSED=UNCLOSED,
        UNSETTLED=UNSETTLED,
        WAITING=WAITING,
        LINE_HEIGHT=geometry.LINE_HEIGHT,
    )
    templates.filters.update(
        curved=geometry.curved_path,
        rounded=geometry.rounded_path,
        text_width=geometry.text_width,
        cell_width=overlays.cell_width,
        element_kinds=keywords.element_kinds,
        keywords=keywords.keywords,
        number="{:,}".format,
        age=_age,
        error_alone=lambda cause: _WAY_TO_THE_ERROR.sub("", cause),
        utc=lambda at, layout: time.strftime(layout, time.gmtime(at)),
        duration=duration,
        ordinals=ordinals_of,
        words=in_words,
        value=_value,
        prose=lambda text: Markup(markdown.renderInline(text)),
        code_spans=lambda text: Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(text)))),
        sentence=lambda text: f"{text[:1].upper()}{text[1:].rstrip('.')}.",
    )
    return templates


def _age(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(int(seconds // length), unit)
    return counted(max(int(seconds), 0), "second")


@cache
def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _value(value: object, longest: int = _LONGEST_VALUE) -> str:
    """Only as much of it is encoded as is shown."""
    text = ""
    for part in json.JSONEncoder(ensure_ascii=False, default=repr).iterencode(value):
        if len(text := text + part) > longest:
            return f"{text[:longest]}…"
    return text
