"""Which definitions a caller means: by name, by line or by a query."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from tinyjuice.code.declarations import COMMON_KEYWORDS
from tinyjuice.code.model import CALLABLES, VALUES, Definition
from tinyjuice.secrets import mask
from tinyjuice.text.ranking import relevance
from tinyjuice.text.source import Source

_SEPARATOR = re.compile(r"::|->| > |\.prototype\.|[#:\\]")
_DECORATION = re.compile(r"^#+ |\(\)$|[`*$]|\[\d*\]")  # ## Usage, run(), `run`, *Server, steps[0]
_KEYWORD = re.compile(rf"^(?:{COMMON_KEYWORDS}) ")
_RECEIVER = re.compile(r"^\((?:\w+ )?(\w+)\)[. ]")  # as Go writes a method, and prints it in a stack trace
_LINK_WITHIN_PAGE = re.compile(r"\[[^\[\]\n]{1,200}\]\(#[^()\s]{1,200}\)")
_COMBINATOR = re.compile(r" ?([>+~,]|(?<=\w):) ?")  # a > b, (min-width: 40em)
_STEP = re.compile(r"/+| ?> ?")
_PREDICATE = re.compile(r"""\[@?[\w:]+ ?= ?["']?(?:@\+?id/)?([^\]"']*)["']?\]""")  # [@name="build"]
_CASELESS = ("section", "cell", "table", "column", "view", "index")
_MAX_NEAR = 5
_MAX_COMPARED = 5000
_MAX_NAME_CHARS = 200
_MAX_MATCHES = 4
_GOOD_ENOUGH = 0.6  # of the best match's score
_NAME_BONUS = 0.5  # for the best match by name, on top of 1 for the best match by text
_MAX_PASSAGE_CHARS = 8000


def named(definitions: list[Definition], symbol: str) -> list[Definition]:
    """Every definition that `symbol` names, with those that extend it elsewhere in the file."""
    found = _called(definitions, symbol)
    if not found and _KEYWORD.match(symbol.strip()):  # "class Server", unless it is a heading such as "Class names"
        found = _called(definitions, _KEYWORD.sub("", symbol.strip()))
    paths = (symbol + ".", *(each.qualified_name + "." for each in found if each.kind == "table"))
    return found + [each for each in definitions if _extends(each, paths)] + _implementations(definitions, found)


def describe_doubt(found: Iterable[Definition]) -> str:
    """For a caller who is shown these as whole definitions."""
    unsure = [each for each in found if not each.has_sure_end][:_MAX_NEAR]
    ends = ", ".join(f"{mask(each.name).text} may go on past line {each.last + 1}" for each in unsure)
    return ends and f"the end is a guess: {ends}"


def separated(definitions: list[Definition], names: Iterable[str]) -> list[str]:
    """Each name once. "a,b" is two names, unless it is one, as a heading may be."""
    found: list[str] = []
    for name in names:
        parts = [part.strip() for part in name.split(",") if part.strip()]
        found += parts if len(parts) > 1 and not named(definitions, name) else [name.strip(", ")]
    return list(dict.fromkeys(found))


def _extends(definition: Definition, paths: tuple[str, ...]) -> bool:
    """A table's index, or a dotted name such as [tool.ruff.lint] for "tool.ruff"."""
    is_apart = definition.kind == "index" or (definition.kind in ("table", "key") and "." in definition.name)
    if not is_apart or not definition.qualified_name.startswith(paths):
        return False
    return definition.parent is None or not f"{definition.parent.qualified_name}.".startswith(paths)


def _implementations(definitions: list[Definition], found: list[Definition]) -> list[Definition]:
    """The bodies of mere prototypes, where the path differs: net::Server::run after `using namespace net`."""
    if not found or any(each.kind not in CALLABLES or each.last > each.header_last for each in found):
        return []
    paths = tuple({"." + each.qualified_name for each in found})
    namesakes = (each for each in definitions if each.name == found[0].name and each.last > each.header_last)
    return [
        each
        for each in namesakes
        if each.parent is None and "." in each.qualified_name
        if any(path.endswith("." + each.qualified_name) for path in paths)
    ]


def _called(definitions: list[Definition], symbol: str) -> list[Definition]:
    """Tries ever looser readings of `symbol`, and stops at the first that finds anything."""
    if exact := [each for each in definitions if each.qualified_name == symbol or symbol in each.aliases]:
        return exact
    if marked_up := _selected(definitions, symbol) or _at_path(definitions, symbol):
        return marked_up
    wanted = "." + _plain(symbol)
    paths = [(each, "." + _plain(each.qualified_name)) for each in definitions]
    found = [each for each, path in paths if path.endswith(wanted)]
    found = [each for each in found if each.is_outlined] or found  # var.region, and not each block's `region =`
    # A heading or an SQL name is the same in any case; in code, another case is another name.
    found = found or [each for each, path in paths if each.kind in _CASELESS and path.lower().endswith(wanted.lower())]
    # A link's fragment, such as "reading-a-view".
    found = found or [
        each for each in definitions if each.kind == "section" and _letters(each.name) == _letters(symbol)
    ]
    # A caller may skip a level, such as a companion object.
    *owners, name = wanted.split(".")
    return found or [
        each for each, path in paths if _KEYWORD.sub("", each.name) == name and set(owners) <= set(path.split("."))
    ]


def _selected(definitions: list[Definition], selector: str) -> list[Definition]:
    """The rules of a stylesheet with this selector however it is spaced, or else with it as a part."""
    rules = [each for each in definitions if each.kind == "rule"]
    wanted = _COMBINATOR.sub(r"\1", " ".join(selector.split()))
    tight = {
        each: [_COMBINATOR.sub(r"\1", name) for name in (each.qualified_name, each.name, *each.aliases)]
        for each in rules
    }
    if found := [each for each in rules if wanted in tight[each]]:
        return found
    if not wanted.startswith((".", "#", "@", "[", ":")):  # a word may as well be the name of a mixin or a function
        return []
    part = re.compile(re.escape(wanted) + r"(?![\w-])")
    return [each for each in rules if part.search(tight[each][0])]


def _at_path(definitions: list[Definition], path: str) -> list[Definition]:
    """The elements of XML whose path ends so: dependencies/dependency, //target[@name="build"], or an identity."""
    dotted = _STEP.sub(".", _PREDICATE.sub(r"[\1]", path.strip().strip("<>"))).strip(".")
    endings = ("." + dotted, "." + path)  # an identity may have slashes of its own
    elements = (each for each in definitions if each.kind == "key" and each.aliases)
    return [
        each for each in elements if any(f".{name}".endswith(endings) for name in (each.qualified_name, *each.aliases))
    ]


def _plain(name: str) -> str:
    return _SEPARATOR.sub(".", _RECEIVER.sub(r"\1.", _DECORATION.sub("", name.strip())))


def _letters(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.lower())) or heading


def describe_miss(definitions: list[Definition], symbol: str) -> str:
    symbol = symbol[:_MAX_NAME_CHARS]
    by_name: dict[str, list[str]] = {}
    for each in definitions[:_MAX_COMPARED]:
        by_name.setdefault(each.name.lower(), []).append(each.name if each.kind == "section" else each.qualified_name)
    last = _plain(_KEYWORD.sub("", symbol)).rpartition(".")[2].lower()
    close = get_close_matches(last, by_name, _MAX_NEAR) + [name for name in by_name if last and last in name]
    near = list(dict.fromkeys(name for key in close for name in by_name[key]))[:_MAX_NEAR]
    if near:
        return f'No symbol "{symbol}". Near names: {", ".join(mask(name).text for name in near)}.'
    return f'No symbol "{symbol}". mode="stub" lists what the file has.'


def around(definitions: list[Definition], first: int, last: int) -> tuple[int, int]:
    """These lines, widened to the whole of any function or value that they touch."""
    touched = [
        each
        for each in definitions
        if each.first <= last and first <= each.last and (each.kind in ("function", "method") or each.kind in VALUES)
    ]
    return min([first, *(each.first for each in touched)]), max([last, *(each.last for each in touched)])


def matching(definitions: list[Definition], source: Source, query: str) -> list[tuple[Definition, int]]:
    """The best matches, best first, each with its last line. A container stands for its own opening."""
    if exact := named(definitions, query):
        return [(each, each.last) for each in exact[:_MAX_MATCHES]]
    units = {each: each.last for each in definitions if not each.is_local and not is_detail(each)}
    for each in units:
        if each.parent and each.parent in units:
            units[each.parent] = max(min(units[each.parent], each.first - 1), each.parent.header_last)
    ranges = list(units.items())
    texts = [_passage(source, each.opening, last) for each, last in ranges]
    return [ranges[index] for index in best_of(match_scores(query, [each.name for each in units], texts))]


def match_scores(query: str, names: list[str], texts: list[str]) -> list[float]:
    """How well each text, and the name that it goes by, matches."""
    by_text, by_name = relevance(query, list(map(_without_page_links, texts))), relevance(query, names)
    best_text, best_name = max(by_text, default=0) or 1, max(by_name, default=0) or 1
    return [text / best_text + _NAME_BONUS * name / best_name for text, name in zip(by_text, by_name, strict=True)]


def best_of(scores: list[float]) -> list[int]:
    """The indexes of the best score and its close rivals."""
    best = sorted(range(len(scores)), key=lambda index: -scores[index])[:_MAX_MATCHES]
    return [index for index in best if scores[index] and scores[index] >= scores[best[0]] * _GOOD_ENOUGH]


def _passage(source: Source, first: int, last: int) -> str:
    start = source.starts[first]
    return source.text[start : min(source.starts[last + 1], start + _MAX_PASSAGE_CHARS)]


def _without_page_links(text: str) -> str:
    """A table of contents would match every query."""
    return _LINK_WITHIN_PAGE.sub("", text)


def is_detail(definition: Definition) -> bool:
    """A field or a column is read with what holds it."""
    is_one_line_key = definition.kind == "key" and definition.first == definition.last
    return definition.parent is not None and (is_one_line_key or definition.kind in ("field", "variant", "column"))
