"""A name's references in the template of a Vue, Svelte or Astro component, which has no grammar."""

import re
from collections.abc import Iterator

from tinyjuice.code.languages import Language
from tinyjuice.code.model import Reference
from tinyjuice.code.references_text import Span, is_within, places, role_by_text

_MAX_BRACE_DEPTH = 12
_BRACES = r"\{(?>[^{}]++|" * _MAX_BRACE_DEPTH + "(?!)" + r")*+\}" * _MAX_BRACE_DEPTH
_VALUE = rf"""(?>"[^"]*+"|'[^']*+'|{_BRACES})"""
_TAG = rf"<!--.*?(?:-->|\Z)|</?(?P<tag>[A-Za-z](?>{_VALUE}|[^<>{{])*+)"
_VUE = re.compile(rf"{_TAG}|(?P<code>\{{\{{(?>(?!\}}\}}|\{{\{{).)*+)".encode(), re.DOTALL)
_SVELTE_OR_ASTRO = re.compile(rf"{_TAG}|(?P<code>{_BRACES})".encode(), re.DOTALL)
_TAG_PART = re.compile(rf"""(?P<name>[^\s="'{{]++)(?:\s*=\s*(?P<quoted>"[^"]*+"|'[^']*+'))?|{_BRACES}""".encode())
_INTERPOLATION = re.compile(_BRACES.encode())
_VUE_BINDING = re.compile(rb"[:@#.]|v-|ref\Z")  # :size, @click, #row, v-if, and ref="input", which names a variable
_SCRIPT_PROSE = re.compile(
    rb"""
      (?<!:)//.*                      # a comment, but not the rest of a line that has a URL
    | /\*(?s:.*?)(?:\*/|\Z)
    | "(?>\\.|[^"\\\n])*+"
    | (?<!\w)'(?>\\.|[^'\\\n])*+'     # not the one in "it's": Astro's expressions hold markup
    | (?<=\{)[\#:/@]\w+               # Svelte's {#each and {:else
    """,
    re.VERBOSE,
)


def template_references(template: str, language: Language, name: str) -> list[Reference]:
    """Mentions in tags and expressions, not in text or plain values. `template` has its scripts and styles blanked."""
    data = template.encode(errors="replace")
    names: list[Span] = []
    expressions: list[Span] = []
    for is_name, span in _code(data, language):
        (names if is_name else expressions).append(span)
    prose = [match.span() for span in expressions for match in _SCRIPT_PROSE.finditer(data, *span)]
    references = [
        Reference(line, column, role_by_text(data, stop))
        for line, column, start, stop in places(template, name)
        if is_within(expressions, start)
        and not is_within(prose, start)
        and (language.name == "svelte" or data[start - 1 : start] != b"$")  # there, $count reads the store `count`
    ]
    # Vue lets a template write TodoItem as <todo-item>, and isOpen as :is-open.
    dashed = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", name).lower()
    for written in {name, dashed} if language.name == "vue" and "-" in dashed else {name}:
        references += [
            Reference(line, column, "use")
            for line, column, start, stop in places(template, written)
            if is_within(names, start) and b"-" not in (data[start - 1 : start], data[stop : stop + 1])
        ]
    return references


def _code(data: bytes, language: Language) -> Iterator[tuple[bool, Span]]:
    """In order, each name of a tag or an attribute (True), and each expression (False)."""
    is_vue = language.name == "vue"
    for match in (_VUE if is_vue else _SVELTE_OR_ASTRO).finditer(data):
        if match["code"]:
            yield False, match.span()
        elif match["tag"]:
            for part in _TAG_PART.finditer(data, *match.span("tag")):
                yield (True, part.span("name")) if part["name"] else (False, part.span())
                start, stop = part.span("quoted")
                if part["quoted"] and is_vue and _VUE_BINDING.match(part["name"]):
                    yield False, (start + 1, stop - 1)
                elif part["quoted"] and language.name == "svelte":  # title="Page {number}"
                    yield from ((False, each.span()) for each in _INTERPOLATION.finditer(data, start, stop))
