"""A BPMN file as a tree of tags that remembers which parts have been read.

Whatever is left unread afterwards must be known to be harmless (see `leftovers`). That is how
nothing gets skipped by accident.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Literal, NoReturn

from lxml import etree

from unstuck.models.bpmn import jbpm
from unstuck.models.process import Departure, ModelError, NotExecuted
from unstuck.models.validation import label

MAX_FILE_BYTES = 10 * 1024 * 1024
MAX_TAGS = 300_000

BPMN = "http://www.omg.org/spec/BPMN/20100524/MODEL"
ZEEBE = "http://camunda.org/schema/zeebe/1.0"
MODELER = "http://camunda.org/schema/modeler/1.0"
UNSTUCK = "urn:unstuck:bpmn:1"

# Names are written with these prefixes, whichever the file uses. Camunda 7's relatives share one.
_PREFIXES = {
    "": "",
    BPMN: "",
    ZEEBE: "zeebe:",
    UNSTUCK: "unstuck:",
    "http://camunda.org/schema/1.0/bpmn": "camunda:",
    "http://operaton.org/schema/1.0/bpmn": "camunda:",
    "http://cibseven.org/schema/1.0/bpmn": "camunda:",
    "http://activiti.org/bpmn": "camunda:",
    "http://flowable.org/bpmn": "camunda:",
    "http://www.camunda.com/fox": "camunda:",
}
_CONTAINERS = ("definitions", "process", "subProcess", "transaction")


class Tag:
    """An XML element. Its extension elements count as its children."""

    def __init__(self, element: etree._Element, document: "Document", parent: "Tag | None") -> None:
        self.document, self.parent, self.line = document, parent, element.sourceline
        self.kind = _name(str(element.tag))
        self.attributes = {_name(key): value for key, value in element.items()}
        self.id, self.name = element.get("id", ""), element.get("name", "")
        self.text = element.text or ""
        self.namespaces = element.nsmap if self.kind in ("definitions", "callActivity") else {}
        self.read = False
        self.unread_attributes = dict(self.attributes)
        self.children = [Tag(child, document, self) for child in _children(element)]

    def get(self, *attributes: str) -> str | None:
        """The first of these attributes that is not blank."""
        found = None
        for attribute in attributes:
            if attribute in self.attributes:
                self.unread_attributes.pop(attribute, None)
                found = found or self.attributes[attribute].strip()
        return found or None

    def require(self, attribute: str) -> str:
        return self.get(attribute) or self.refuse(f"has no {attribute}")

    def flag(self, attribute: str, default: bool = False) -> bool:
        value = (self.get(attribute) or "").lower()
        if not value:
            return default
        if value not in ("true", "false", "1", "0"):
            self.refuse(f"has {attribute}={value!r}, which is neither true nor false")
        return value in ("true", "1")

    def number(self, attribute: str) -> int | None:
        value = self.get(attribute)
        if value is not None and not re.fullmatch("[0-9]{1,18}", value):
            self.refuse(f"has {attribute}={value!r}, which is not a whole number")
        return None if value is None else int(value)

    def all(self, *kinds: str) -> list["Tag"]:
        found = [child for child in self.children if child.kind in kinds]
        for child in found:
            child.read = True
        return found

    def one(self, *kinds: str) -> "Tag | None":
        found = self.all(*kinds)
        if len(found) > 1:
            found[1].refuse(f"cannot stand beside {found[0].kind}: only one is supported")
        return found[0] if found else None

    def text_of(self, kind: str) -> str | None:
        child = self.one(kind)
        return (child.text.strip() or None) if child else None

    def referent(self, attribute: str, kind: str) -> "Tag | None":
        """The message, error or the like that an attribute refers to."""
        reference = self.get(attribute)
        if reference is None:
            return None
        return self.refer_to(reference, kind, kind)

    def refer_to(self, reference: str, what: str, *kinds: str) -> "Tag":
        """A top-level element, which from now on counts as a part of this tag's process."""
        tag = self.document.shared(reference, *kinds) or self.refuse(
            f"refers to the {what} {reference!r}, which does not exist"
        )
        self.document.referred_to[tag] = None
        return tag

    def walk(self) -> Iterator["Tag"]:
        pending = [self]
        while pending:
            tag = pending.pop()
            yield tag
            pending += reversed(tag.children)

    @property
    def owner(self) -> "Tag":
        """The node, flow or other element that the modeller would know this tag by."""
        tag = self
        while tag.parent and tag.parent.kind not in _CONTAINERS:
            tag = tag.parent
        is_part = ":" in tag.kind or tag.kind.endswith("LoopCharacteristics")
        return tag.parent if tag.parent and is_part else tag

    def refuse(self, problem: str) -> NoReturn:
        owner = self.owner
        subject = label(owner.kind, owner.id, owner.name)
        if owner is not self:
            subject = f"{self.kind} of {subject}"
        raise ModelError(f"{subject} {problem}", self.document.source, self.line)

    def not_executed(self, what: str | None = None) -> None:
        """Accept this tag, or the part of it called `what`, and record that it will not run."""
        self.document.not_executed.append(NotExecuted(what or self.kind, self.owner.id, self.line))
        if what is None:
            self.accept()

    def accept(self) -> None:
        """Count this tag as read, with all that it holds."""
        for tag in self.walk():
            tag.read = True
            tag.unread_attributes.clear()


class Document:
    def __init__(self, data: bytes, source: str) -> None:
        self.source = source
        self.is_draft = False
        # These three are about the process that is being read.
        self.not_executed: list[NotExecuted] = []
        self.departures: list[Departure] = []
        self.referred_to: dict[Tag, None] = {}
        element = parse_xml(data, source)
        self._platform = element.get(f"{{{MODELER}}}executionPlatform")
        self.root = Tag(element, self, None)
        self._shared = {(tag.kind, tag.id): tag for tag in self.root.children}

    @cached_property
    def dialect(self) -> Literal["plain", "camunda7", "camunda8", "jbpm"]:
        used = {
            name.partition(":")[0]
            for tag in self.root.walk()
            for name in (tag.kind, *tag.attributes)
        }
        declared = {_PREFIXES.get(namespace) for namespace in self.root.namespaces.values()}
        if "zeebe" in used or self._platform == "Camunda Cloud":
            return "camunda8"
        if "camunda" in used or "camunda:" in declared or self._platform == "Camunda Platform":
            return "camunda7"
        if jbpm.NAMESPACE in self.root.namespaces.values():
            return "jbpm"
        return "camunda8" if "zeebe:" in declared else "plain"

    @cached_property
    def engine(self) -> Literal["camunda7", "camunda8"] | None:
        """Whose conventions the file relies on. One that we wrote spells its settings out."""
        if self.dialect in ("plain", "jbpm") or self.root.get("targetNamespace") == UNSTUCK:
            return None
        return "camunda7" if self.dialect == "camunda7" else "camunda8"

    @cached_property
    def associated(self) -> dict[str, set[str]]:
        """The ids at the other end of each element's associations."""
        others: dict[str, set[str]] = {}
        for tag in self.root.walk():
            if tag.kind == "association":
                ends = tag.get("sourceRef") or "", tag.get("targetRef") or ""
                for near, far in (ends, ends[::-1]):
                    for id in (near, unprefixed(near)):
                        others.setdefault(id, set()).add(far)
        return others

    def own_id(self, reference: str) -> str:
        """Without the prefix of a namespace that the file declares."""
        prefix, colon, id = reference.partition(":")
        return id if colon and prefix in self.root.namespaces else reference

    def shared(self, reference: str, *kinds: str) -> Tag | None:
        """A top-level element, by an id that may carry a namespace prefix."""
        keys = ((kind, id) for id in (reference, unprefixed(reference)) for kind in kinds)
        return next((self._shared[key] for key in keys if key in self._shared), None)


def unprefixed(reference: str) -> str:
    return reference.rpartition(":")[2]


def parse_xml(data: bytes, source: str) -> etree._Element:
    """The root of a BPMN file, within the limits and with nothing fetched or expanded."""
    if len(data) > MAX_FILE_BYTES:
        raise ModelError(f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB", source)
    if data.count(b"<") > MAX_TAGS:
        raise ModelError(f"the file is over the limit of {MAX_TAGS:,} XML tags", source)
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = " ".join(str(error.msg).split())
        raise ModelError(f"not well-formed XML: {cause}", source, error.lineno or 1) from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and (declarations.entities() or declarations.system_url):
        problem = "XML entities and external DTDs are never read; remove the DOCTYPE"
        raise ModelError(problem, source, 1)
    if root.tag != f"{{{BPMN}}}definitions":
        problem = f"not BPMN 2.0: the root element is {root.tag!r}, not 'definitions' of {BPMN}"
        raise ModelError(problem, source, root.sourceline)
    return root


@lru_cache(maxsize=1024)
def _name(qualified: str) -> str:
    namespace, _, local = qualified.removeprefix("{").rpartition("}")
    return _PREFIXES.get(namespace, "other:") + local


def _children(element: etree._Element) -> Iterator[etree._Element]:
    for child in element.iterchildren(etree.Element):
        if child.tag == f"{{{BPMN}}}extensionElements":
            yield from child.iterchildren(etree.Element)
        elif not str(child.tag).endswith("}BPMNDiagram"):
            yield child
