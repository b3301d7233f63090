"""The blocks of a Vue, Svelte or Astro component: its scripts, its styles and its template."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tinyjuice.code.languages import COMPONENT_SCRIPTS, Language, language_for
from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure
from tinyjuice.code.regions import Layout, Region
from tinyjuice.limits import MAX_NESTING
from tinyjuice.text.source import Source

# A ">" may stand in a value, as in generic="T extends Item<string>" or define:vars={{ wide: size > 2 }}.
_ATTRIBUTES = r"""(?>"[^"]{0,2000}+"|'[^']{0,2000}+'|\{(?>[^{}]|\{[^{}]{0,2000}+\}){0,2000}+\}|[^<>]){0,2000}+"""
_OPENING = re.compile(
    r"<!--.*?(?:-->|\Z)"
    rf"|(?:^[ \t\ufeff]*+|(?<=>))(?P<tag><(?P<name>[a-z][\w-]*+)(?P<attributes>{_ATTRIBUTES})>)",
    re.DOTALL | re.MULTILINE,
)
_TEMPLATE_TAG = re.compile(rf"<!--.*?(?:-->|\Z)|<(?P<closes>/?)template(?![\w-]){_ATTRIBUTES}(?<!/)>", re.DOTALL)
_FRONTMATTER = re.compile(r"[\s\ufeff]*+(?P<fence>---)(?P<code>.*?\n)(?:---|\Z)", re.DOTALL)
_LANG = re.compile(r"""\blang=["']?(\w+)""")
_DATA_TYPE = re.compile(r"""\btype=["']?(?!module|\w+/(?:java|type)script|text/partytown)\w""")  # application/ld+json
_SNIPPET = re.compile(r"\{#snippet\s+([\w$]+)|\{/snippet\}")


class _Block(NamedTuple):
    name: str
    attributes: str
    start: int
    content_start: int
    content_stop: int
    stop: int


def layout(source: Source, language: Language) -> Layout:
    blocks = list(islice(_blocks(source.text, language), MAX_DEFINITIONS))
    holders = [_holder(source, block.name, block.start, block.content_start, block.stop) for block in blocks]
    regions = [
        Region(block.content_start, block.content_stop, inner, holder)
        for block, holder in zip(blocks, holders, strict=True)
        if (inner := _language_in(block, language))
    ]
    if language.name != "vue" and (template := _template_between(source, blocks)):
        for holder in holders:
            if template.first <= holder.first and holder.last <= template.last:
                holder.parent = template
        holders = [template, *holders, *islice(_snippets(source, template), MAX_DEFINITIONS)]
    return Layout(Structure(holders), regions)


def _blocks(text: str, language: Language) -> Iterator[_Block]:
    """In Vue, every outermost element. In the others, whose markup has no wrapper, scripts and styles at any depth."""
    offset = 0
    if language.name == "astro" and (front := _FRONTMATTER.match(text)):
        offset = front.end()
        yield _Block("frontmatter", "", front.start("fence"), *front.span("code"), offset)
    while opening := _OPENING.search(text, offset):
        offset, name = opening.end(), opening["name"]
        if name and (language.name == "vue" or name in ("script", "style")) and not opening[0].endswith("/>"):
            content_stop, offset = _closing(text, name, offset)
            yield _Block(name, opening["attributes"], opening.start("tag"), opening.end(), content_stop, offset)


def _closing(text: str, name: str, offset: int) -> tuple[int, int]:
    """Where the closing tag starts and stops. Only templates nest."""
    if name == "template":
        depth = 1
        for tag in _TEMPLATE_TAG.finditer(text, offset):
            if tag["closes"] is not None:
                depth += -1 if tag["closes"] else 1
            if not depth:
                return tag.span()
    closing = re.compile(rf"{'^' if name == 'template' else ''}</{name}\s*>", re.MULTILINE).search(text, offset)
    return closing.span() if closing else (len(text), len(text))


def _language_in(block: _Block, component: Language) -> Language | None:
    lang = found[1] if (found := _LANG.search(block.attributes)) else ""
    if block.name == "style":
        return language_for(f".{lang or 'css'}") if lang in ("", "css", "scss", "less", "pcss", "postcss") else None
    if block.name not in ("script", "frontmatter") or _DATA_TYPE.search(block.attributes):
        return None
    return COMPONENT_SCRIPTS.get(lang or ("js" if component.name == "vue" else "ts"))


def _holder(source: Source, name: str, start: int, header_stop: int, stop: int) -> Definition:
    first = source.line_at(start)
    return Definition(name, "region", first, first, source.line_at(header_stop - 1), source.line_at(stop - 1), name)


def _template_between(source: Source, blocks: list[_Block]) -> Definition | None:
    starts, stops = [0, *(block.stop for block in blocks)], [*(block.start for block in blocks), len(source.text)]
    gaps = [(start, source.text[start:stop]) for start, stop in zip(starts, stops, strict=True)]
    markup = [(start, text) for start, text in gaps if text.strip()]
    if not markup:
        return None
    (first_start, first), (last_start, last) = markup[0], markup[-1]
    start = first_start + len(first) - len(first.lstrip())
    return _holder(source, "template", start, start + 1, last_start + len(last.rstrip()))


def _snippets(source: Source, template: Definition) -> Iterator[Definition]:
    """Svelte's {#snippet row(item)} ... {/snippet}. One that is never closed runs to the template's end."""
    enclosing = [template]
    for tag in _SNIPPET.finditer(source.text, source.starts[template.first], source.starts[template.last + 1]):
        line = source.line_at(tag.start())
        if len(enclosing) > MAX_NESTING:
            return
        if name := tag[1]:
            snippet = Definition(name, "function", line, line, line, template.last, name, enclosing[-1], False)
            snippet.has_sure_end = False
            enclosing.append(snippet)
            yield snippet
        elif len(enclosing) > 1:
            snippet = enclosing.pop()
            snippet.last, snippet.has_sure_end = line, True
