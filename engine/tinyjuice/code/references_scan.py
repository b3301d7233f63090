"""A name's references in a language that has no grammar: its mentions outside comments and plain strings."""

import re

from tinyjuice.code.dialects import IN_PARENTHESES, dialect_of
from tinyjuice.code.languages import Language
from tinyjuice.code.model import Definition, Reference, Role
from tinyjuice.code.references_text import Span, is_within, mentions
from tinyjuice.code.stylesheets import OPAQUE
from tinyjuice.text.source import Source

_MAX_LOOK_CHARS = 200
_BRACES = r"\{(?>[^{}]|\{[^{}]{0,400}+\}){0,1000}+\}"
# For each language, how a string starts that may hold code, and that code.
_INTERPOLATIONS = {
    "crystal": (r'["</]', rf"#{_BRACES}"),
    "css": (r"", rf"[#@]{_BRACES}"),
    "dart": (r"[\"']", rf"\$(?:\w+|{_BRACES})"),
    "fsharp": (r'(?<=\$)@?"', _BRACES),
    "groovy": (r'["/]', rf"\$(?:[\w.]+|{_BRACES})"),
    "julia": (r'"', rf"\$(?:\w+|{IN_PARENTHESES})"),
    "nim": (r'(?:(?<=&)|(?<=fmt))"', _BRACES),
    "perl": (r'["</]', rf"[$@](?:\w+|{_BRACES})"),
    "powershell": (r'@?"', rf"\$(?:[\w:]+|{IN_PARENTHESES})"),
}
_IMPORT = re.compile(r"\s*(?:import|export|using|use|open|from|@use|@forward)\s")
_SUPERTYPES = re.compile(
    r"(?:\s(?:extends|implements|with|on|is|<:?)\s|\w\s*:)[\w\s,.:]*\Z"
)  # class A extends B, A < B
_SHORT_TYPE_ARGUMENTS = re.compile(r"(?<=\w)<[^<>]*>")
_OPENS_ARGUMENTS = re.compile(r"!?(?:<[^()\n]{0,80}>)?\(")


def scan_references(source: Source, language: Language, name: str, definitions: list[Definition]) -> list[Reference]:
    text = source.text
    prose = _prose(text, language)
    declared = {each.header_first: each for each in definitions if each.name.lstrip("$@.#") == name.lstrip("$@.#")}
    type_headers = {
        line for each in definitions if each.kind == "class" for line in range(each.header_first, each.header_last + 1)
    }
    references = []
    for start in mentions(text, name):
        stop, line = start + len(name), source.line_at(start)
        if is_within(prose, start) or (
            language.name == "css" and "-" in (text[start - 1 : start], text[stop : stop + 1])
        ):
            continue
        before = text[max(source.starts[line], start - _MAX_LOOK_CHARS) : start]
        role: Role = "call" if _OPENS_ARGUMENTS.match(text, stop) else "use"
        if declared.pop(line, None):
            role = "definition"
        elif line in type_headers and _SUPERTYPES.search(_SHORT_TYPE_ARGUMENTS.sub("", before)):
            role = "extends"
        elif _IMPORT.match(text, source.starts[line], start):
            role = "import"
        references.append(Reference(line, start - source.starts[line], role))
    return references


def _prose(text: str, language: Language) -> list[Span]:
    """The comments, and the strings less the code in them."""
    opening, code = _INTERPOLATIONS.get(language.name, ("(?!)", "(?!)"))
    may_hold_code, interpolation = re.compile(opening), re.compile(rf"(?<!\\){code}")
    spans = []
    for match in re.finditer(OPAQUE if language.name == "css" else dialect_of(language).opaque, text):
        start, stop = match.span()
        if match["comment"] is None and may_hold_code.match(text, start):
            for inner in interpolation.finditer(text, start, stop):
                spans.append((start, inner.start()))
                start = inner.end()
        spans.append((start, stop))
    return spans
