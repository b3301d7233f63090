"""The elements of XML, named by their paths. It is scanned, so that a fragment or a template can be read too."""

import re

from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure, adopt
from tinyjuice.limits import MAX_NESTING
from tinyjuice.text.source import Source

_MAX_HEADER_LINES = 4
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)"
    r"""|<(?P<closes>/?)(?P<tag>[^\W\d][\w.:-]{0,200}+)(?P<attributes>(?>"[^"<]*+"|'[^'<]*+'|[^<>"'])*+)>""",
    re.DOTALL,
)
# What tells an element from its siblings: android:name="Main", Include="Serilog", android:id="@+id/title"
_IDENTITY = re.compile(
    r"""\s(?:\w+:)?(?:id|name|key|include|update)\s*=\s*["'](?:@\+?id/)?([^"'\n]{1,120})["']""", re.I
)
_IDENTIFYING_CHILDREN = frozenset({"artifactId", "id", "name", "servlet-name", "filter-name"})
_TEXT = re.compile(r"\s*+([^<\n]{1,120}+)\s*+</")


def elements(source: Source) -> Structure:
    """An element with an identity has it in its name, as in project.dependencies.dependency[junit]."""
    structure = Structure()
    enclosing: list[Definition] = []
    identities: dict[Definition, str] = {}
    for tag in _TAG.finditer(source.text):
        if len(structure.definitions) >= MAX_DEFINITIONS or len(enclosing) > MAX_NESTING:
            break
        if tag["closes"] and any(each.name == tag["tag"] for each in reversed(enclosing)):
            while (element := enclosing.pop()).name != tag["tag"]:
                _leave_unclosed(element, source, tag.start(), structure)
            _close(element, source, tag.end())
        elif tag["tag"] and not tag["closes"]:
            element = _opened(tag, source, enclosing[-1] if enclosing else None, identities)
            structure.definitions.append(element)
            if not tag["attributes"].endswith("/"):
                enclosing.append(element)
    for element in reversed(enclosing):
        _leave_unclosed(element, source, len(source.text), structure)
    _name(structure.definitions, identities)
    return structure


def _opened(
    tag: re.Match[str], source: Source, parent: Definition | None, identities: dict[Definition, str]
) -> Definition:
    first, last = source.line_at(tag.start()), source.line_at(tag.end() - 1)
    header_last = last if last - first < _MAX_HEADER_LINES else first
    element = Definition(tag["tag"], "key", first, first, header_last, last, parent=parent)
    element.offsets = tag.start(), tag.end(), tag.end()
    if identity := _IDENTITY.search(source.text, *tag.span("attributes")):
        identities[element] = identity[1]
        element.header_last = max(header_last, source.line_at(identity.end()))
    is_identifying = tag["tag"] in _IDENTIFYING_CHILDREN and parent and parent.parent and parent not in identities
    if parent and is_identifying and (text := _TEXT.match(source.text, tag.end())):
        identities[parent] = text[1].strip()
        if first - parent.first < _MAX_HEADER_LINES:
            parent.header_last = first
    elif tag["tag"] == "version" and parent in identities and parent and first == parent.header_last + 1:
        parent.header_last = first
    return element


def _close(element: Definition, source: Source, stop: int) -> None:
    element.last = max(source.line_at(stop - 1), element.header_last)
    if element.offsets:
        element.offsets = (*element.offsets[:2], stop)


def _leave_unclosed(element: Definition, source: Source, stop: int, structure: Structure) -> None:
    _close(element, source, stop)
    element.has_sure_end = False
    structure.caveat = structure.caveat or f"unclosed element at line {element.first + 1}"


def _name(found: list[Definition], identities: dict[Definition, str]) -> None:
    paths: dict[Definition | None, str] = {None: ""}
    for each in found:
        path = paths[each] = f"{paths[each.parent]}.{each.name}".removeprefix(".")
        each.aliases = (path,)
        if identity := identities.get(each):
            each.name, each.aliases = f"{each.name}[{identity}]", (path, f"{path}[{identity}]", f"{path}.{identity}")
        adopt(each, each.parent)
