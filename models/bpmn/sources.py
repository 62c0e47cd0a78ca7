"""Which language a piece of text in a BPMN file is in, and the way back from an expression."""

import json
import re
from collections.abc import Callable
from typing import TypeVar

from unstuck.models.bpmn.counters import from_camunda8, to_camunda8
from unstuck.models.bpmn.document import Tag
from unstuck.models.expressions import (
    Expression,
    ExpressionSyntaxError,
    feel,
    from_json,
    is_juel,
    juel,
    literal,
    script,
    to_json,
    xpath,
)
from unstuck.models.process import ModelError
from unstuck.models.values import thaw

Parsed = TypeVar("Parsed", bound=Expression | None)

_FEEL_KEYWORDS = "true false null if then else for in return some every satisfies and or not"
_FEEL_KEYWORDS += " between instance of function"

_STATED: dict[str, Callable[[str], Expression | None]] = {
    "feel": lambda text: feel(text.removeprefix("=")),
    "juel": juel,
    "xpath": xpath,
    "script": script,
    "literal": lambda text: literal(json.loads(text.removeprefix("="))),
    "tree": lambda text: from_json(json.loads(text)),
    "none": lambda text: None,
}


def expression(tag: Tag, attribute: str | None = None) -> Expression | None:
    """An attribute, or the tag's text, that stands for itself unless marked `=` or `${}`."""
    return _read(tag, attribute, literal)


def computed(tag: Tag, attribute: str | None = None) -> Expression | None:
    """A condition, a count or the like: never mere text, so the file's language applies."""
    language = tag.get("language")
    if _is_for_scripts(language):
        is_blank = not tag.text.strip() and not tag.attributes.get("camunda:resource")
        return None if is_blank else _script(tag, language)
    return _read(tag, attribute, lambda text: _unmarked(tag, text, language))


def unless_prose(read: Callable[[Tag], Expression | None], tag: Tag) -> Expression | None:
    """A draft may have plain words where an expression belongs. They count as blank."""
    try:
        return read(tag)
    except ModelError:
        if not tag.document.is_draft:
            raise
        return None


def template(tag: Tag, text: str | None = None) -> Expression | None:
    """Camunda 7's kind of text, in which `=` means nothing."""
    text = (tag.text if text is None else text).strip()
    return parsed(tag, juel if is_juel(text) else literal, text) if text else None


def variable(name: str) -> Expression:
    """The value of a variable, or null if there is none."""
    is_plain = name.isascii() and name.isidentifier() and name not in _FEEL_KEYWORDS.split()
    return feel(name if is_plain else f"`{name}`")


def script_of(tag: Tag, target: str) -> Expression:
    return script(f"{tag.owner.id}.{target}")


def left_blank(tag: Tag, what: str) -> Expression:
    """A call-out for what the file does not say. Nothing guesses it."""
    call_out = script_of(tag, what)
    tag.not_executed(f"{what} left blank; the function {call_out.text!r} must give it")
    return call_out


def spelling(source: Expression, *, in_zeebe: bool, is_computed: bool) -> tuple[str, str | None]:
    """The text that Camunda 8 would want, and its language if that alone would be misread."""
    if source.language == "literal":
        value = thaw(source.evaluate({}))
        if is_computed and type(value) is int and re.fullmatch("[0-9]{1,18}", str(value)):
            return str(value), None
        if not is_computed and isinstance(value, str) and _stands_for_itself(value):
            return value, None
        return f"={json.dumps(value)}", "literal"
    text = source.text
    if not _is_what_its_text_says(source):
        return json.dumps(to_json(source)), "tree"
    if source.language == "feel":
        shifted = to_camunda8(text)
        if from_camunda8(shifted) == text:
            return f"={shifted}", None
        return f"={text}", "feel"
    is_evident = is_juel(text) and text == text.strip() and not text.startswith("=")
    if source.language == "juel" and is_evident and not in_zeebe:
        return text, None
    return text, source.language


def language_attribute(attribute: str | None) -> str:
    """Where a written file states the language of an attribute, or of a tag's text."""
    return f"unstuck:{attribute.rpartition(':')[2]}Language" if attribute else "unstuck:language"


def _read(
    tag: Tag, attribute: str | None, unmarked: Callable[[str], Expression]
) -> Expression | None:
    text = tag.get(attribute) if attribute else tag.text.strip()
    if stated := tag.get(language_attribute(attribute)):
        if stated not in _STATED:
            tag.refuse(f"is in the language {stated!r}, which is not supported")
        exact = tag.attributes.get(attribute, "") if attribute else tag.text
        return parsed(tag, _STATED[stated], exact)
    if not text or text == "=":
        return None
    if text.startswith("="):
        return parsed(tag, lambda text: _feel(tag, text[1:].strip()), text)
    is_template = is_juel(text) and not tag.kind.startswith("zeebe:")
    return parsed(tag, juel if is_template else unmarked, text)


def parsed(tag: Tag, read: Callable[[str], Parsed], text: str) -> Parsed:
    try:
        return read(text)
    except (ExpressionSyntaxError, ValueError, RecursionError) as error:
        tag.refuse(f"has an expression that cannot be read: {error}")


def _unmarked(tag: Tag, text: str, language: str | None) -> Expression:
    if re.fullmatch("[0-9]{1,18}", text):
        return literal(int(text))
    language = language or tag.document.root.get("expressionLanguage") or ""
    if tag.document.dialect == "camunda8" or "feel" in language.lower():
        return _feel(tag, text)
    return _script(tag, language) if _is_for_scripts(language) else xpath(text)


def _is_for_scripts(language: str | None) -> bool:
    return bool(language and not re.search("xpath|feel|juel|uel|xsl", language, re.IGNORECASE))


def _script(tag: Tag, language: str | None) -> Expression:
    tag.not_executed(f"{language} script")
    tag.accept()
    part = tag.parent if tag.kind == "from" else None
    # A node may have many associations, so each one's script goes by its target.
    target = part and part.parent and part.parent.text_of("targetRef")
    return script_of(tag, target or tag.kind)


def _feel(tag: Tag, text: str) -> Expression:
    return feel(from_camunda8(text) if tag.document.dialect == "camunda8" else text)


def _is_what_its_text_says(source: Expression) -> bool:
    """It is not once its call-outs have been replaced."""
    try:
        return _STATED[source.language](source.text) == source
    except ExpressionSyntaxError:
        return False


def _stands_for_itself(text: str) -> bool:
    is_marked = text.startswith("=") or is_juel(text)
    return bool(text) and text == text.strip() and text.isprintable() and not is_marked
