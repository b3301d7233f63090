"""The rules of CSS, SCSS and Less. They share their braces, and no one grammar reads all three."""

import re
from itertools import islice, product

from tinyjuice.code.dialects import between, quoted
from tinyjuice.code.languages import Language, doc_above
from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure
from tinyjuice.code.nesting import filler, opaque_pattern
from tinyjuice.limits import MAX_NESTING
from tinyjuice.text.source import Source

_MAX_NAME_CHARS = 1000
_MAX_SELECTORS = 40
_MAX_VALUE_LINES = 3
_INTERPOLATION = r"[#@]\{(?>[^{}]|\{(?>[^{}]|\{[^{}]{0,400}+\}){0,400}+\}){0,1000}+\}"  # #{$side}, @{side}
OPAQUE = opaque_pattern(
    "|".join([between(r"/\*", r"\*/"), r"(?<!:)//.*", r"\A\ufeff"]),
    "|".join(
        [
            quoted('"', _INTERPOLATION),
            quoted("'", _INTERPOLATION),
            r"url\((?![\"'])[^)\n]{0,100000}+\)?",
            _INTERPOLATION,
            r"\\.",
        ]
    ),
)
_STATEMENT = re.compile(r"\s*+(?P<head>[^{};]*+)(?P<mark>[{};]|\Z)")
_SELECTOR = re.compile(r"(?>\((?>[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\]|[^,])++")  # the comma of :is(a, b) parts nothing
_VARIABLE = re.compile(r"(--[\w-]+|[$@][\w-]+)\s*:")  # --gap, $gap, @gap
_CALLABLE = re.compile(r"@(?:mixin|function|(?:-\w+-)?keyframes) ([\w-]+)|([.#][\w-]+) ?\(")  # Less has .mixin(@size)
_IMPORT = re.compile(r"@(?:import|use|forward|tailwind)\b")
_CONTROL = re.compile(r"@(?:if|else|each|for|while|include)\b")


def rules(source: Source, language: Language) -> Structure:
    bare = re.sub(OPAQUE, filler, source.text)
    structure = Structure()
    enclosing: list[
        tuple[Definition | None, tuple[str, ...]]
    ] = []  # each open brace's rule, and the selectors in force
    for statement in _STATEMENT.finditer(bare):
        start, mark = statement.start("head"), statement["mark"]
        stop = start + len(statement["head"].rstrip())
        parent, selectors = enclosing[-1] if enclosing else (None, ())
        if len(enclosing) > MAX_NESTING or (len(structure.definitions) >= MAX_DEFINITIONS and mark != "}"):
            break
        found = None
        if mark == "{":
            head = _uncommented(source.text[start:stop][:_MAX_NAME_CHARS], statement["head"])
            is_step = parent is not None and "keyframes" in "".join(parent.aliases[:1])
            if head and not is_step and not (parent and _CONTROL.match(head)):
                found = _definition(source, head, "rule", start, stop)
                selectors = _name(found, selectors)
            enclosing.append((found or parent, selectors))
        elif _IMPORT.match(statement["head"]):
            structure.imports.append((source.line_at(start), source.line_at(stop - 1)))
        elif (variable := _VARIABLE.match(statement["head"])) and not (parent and variable[1][0] != "-"):
            found = _definition(source, variable[1], "variable", start, stop)
            if found.last - found.first >= _MAX_VALUE_LINES:
                found.header_last = found.first
        if found:
            found.parent, found.doc = parent, None if parent else doc_above(source.lines, found.first, language)
            structure.definitions.append(found)
        if mark == "}" and enclosing:
            _close(enclosing.pop()[0], source, statement.end())
    for rule, _ in enclosing:
        _close(rule, source, len(bare))
        if rule:
            rule.has_sure_end = False
            structure.caveat = f"unclosed brace at line {rule.first + 1}"
    return structure


def _uncommented(head: str, bare: str) -> str:
    if "/" in head:
        head = "".join(" " if hidden == " " else shown for shown, hidden in zip(head, bare, strict=False))
    return " ".join(head.split())


def _definition(source: Source, name: str, kind: str, start: int, stop: int) -> Definition:
    first, last = source.line_at(start), source.line_at(stop - 1)
    return Definition(name, kind, first, first, last, last, name, offsets=(start, stop, stop))


def _name(rule: Definition, outer: tuple[str, ...]) -> tuple[str, ...]:
    """Gives a rule the names that it has once nesting is undone, and returns the selectors in force inside it."""
    head = rule.name
    if called := _CALLABLE.match(head):
        rule.name = rule.qualified_name = called[1] or called[2]
        rule.kind, rule.aliases = "function", (head.partition("(")[0].strip(),)
        return ()
    if head.startswith("@"):
        rule.aliases = (head.partition(" ")[0],)
        return outer
    own = [selector.strip() for selector in _SELECTOR.findall(head)]
    resolved = (each.replace("&", above) if "&" in each else f"{above} {each}" for above, each in product(outer, own))
    selectors = tuple(each[:_MAX_NAME_CHARS] for each in islice(resolved, _MAX_SELECTORS)) or tuple(own)
    rule.qualified_name, rule.aliases = ", ".join(selectors)[:_MAX_NAME_CHARS], selectors
    return selectors


def _close(rule: Definition | None, source: Source, stop: int) -> None:
    if rule and rule.offsets:
        rule.last, rule.offsets = source.line_at(stop - 1), (*rule.offsets[:2], stop)
