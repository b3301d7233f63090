"""Guess definitions from their lines, where there is no grammar, or it could not read them, or there was no time."""

import re
from bisect import bisect_left

from tinyjuice.code.declarations import MAX_LINE_CHARS, block_declared_in
from tinyjuice.code.dialects import dialect_of
from tinyjuice.code.indentation import FINAL_CLOSER, Blocks, header_last, opens_brace
from tinyjuice.code.languages import Language, doc_above, indent_of
from tinyjuice.code.model import CALLABLES, VALUES, Definition, Structure, adopt
from tinyjuice.code.nesting import Nesting
from tinyjuice.text.source import Source

_KEY = re.compile(r"""(?:- )?["'\[]{0,2}([\w$@][\w$@./ -]*)(?:["']? ?[:=]|\])""")  # - name:, "port":, port =, [server]
_MAX_HEADER_CHARS = 1000
_MAX_TRAILING_LINES = 12  # of a header, after its parameters
_BODY_STARTS = re.compile(r"[{;]|=>")
_BODY_FOLLOWS = re.compile(r"\)[\w\s,*]{0,80}(?:\{|=>)")  # ) async {, ) throws IOException {, ) => total;
_TERMINATED = re.compile(r";\s*(?:/[/*].*)?$")
_EQUATED = re.compile(r"\)(?:::\S+)?(?: +where\b| *=(?![=>]))")  # ) = 1, )::Int where {T} = 1
_SELECTOR_PART = re.compile(r"(\w+)\s*:")


def guess(source: Source, language: Language) -> list[Definition]:
    lines = source.lines
    if language.family == "config":
        return Blocks(lines).read(0, len(lines), lambda index, _: _key_at(lines, index))
    return _Guesser(source, language).definitions()


def mend(structure: Structure, source: Source, language: Language) -> list[Definition]:
    """The parsed definitions, with the ends that a syntax error cut off, and guessed ones that it lost."""
    parsed = structure.definitions
    known = {
        line: each
        for each in parsed
        for line in range(each.header_first, (each.header_first if each.kind in VALUES else each.header_last) + 1)
    }
    damaged = {line for first, last in structure.damage for line in range(first, last + 1)}
    in_order = sorted(damaged)
    for each in parsed:
        if _has_any(in_order, each.first, each.last + 1):
            is_bodiless = each.last == each.header_last
            is_terminated = bool(_TERMINATED.search(source.lines[each.last][-MAX_LINE_CHARS:]))
            each.has_sure_end = is_bodiless and (is_terminated or each.kind == "variant")
    lost = []
    for guessed in guess(source, language):
        # An unclosed bracket or quote spoils the reading of what follows it, too.
        is_spoiled = guessed.first in damaged or (not guessed.is_local and guessed.first > structure.damage[0][0])
        if same := known.get(guessed.first):
            if same.name == guessed.name and _has_any(in_order, same.first, max(same.last, guessed.last) + 1):
                _reconcile(same, guessed)
        elif is_spoiled:
            adopt(guessed, known.get(guessed.parent.first) if guessed.parent else None)
            known[guessed.first] = guessed
            lost.append(guessed)
    return sorted([*parsed, *lost], key=lambda definition: definition.first)


def _reconcile(parsed: Definition, guessed: Definition) -> None:
    """Too much is better than too little."""
    parsed.has_sure_end = guessed.has_sure_end and guessed.last >= parsed.last
    if guessed.last > parsed.last:
        parsed.last, parsed.offsets = guessed.last, None


def _has_any(sorted_lines: list[int], first: int, last: int) -> bool:
    return bisect_left(sorted_lines, first) < bisect_left(sorted_lines, last + 1)


def _key_at(lines: list[str], index: int) -> Definition | None:
    key = _KEY.match(lines[index].lstrip(), 0, MAX_LINE_CHARS)
    return Definition(key[1].strip(), "key", index, index, index, index) if key else None


class _Guesser:
    def __init__(self, source: Source, language: Language) -> None:
        self.language, self.dialect = language, dialect_of(language)
        self.nesting = Nesting(source, self.dialect.opaque, self.dialect.opening_words, self.dialect.closing_word)
        self.lines, self.bare = source.lines, self.nesting.bare.lines
        self.wrapped = re.compile(self.dialect.wrapped)
        self.forms = [(kind, re.compile(pattern)) for kind, pattern in self.dialect.forms]
        if self.lines and self.lines[0].startswith("\ufeff"):  # which is no indentation
            self.lines, self.bare = [self.lines[0][1:], *self.lines[1:]], [self.bare[0][1:], *self.bare[1:]]

    def definitions(self) -> list[Definition]:
        is_paired = self.nesting.is_paired
        blocks = Blocks(self.bare, self.nesting.opened_on if is_paired else None, self.dialect.continuation)
        found = blocks.read(0, len(self.bare), self._declared_at)
        for each in found:
            each.is_public &= not self._is_private(each) and (each.parent is None or each.parent.is_public)
            if not is_paired or _has_any(self.nesting.strays, each.first, each.last):
                closer = self.bare[each.last]
                is_aligned = indent_of(closer) == indent_of(self.bare[each.first])
                each.has_sure_end = is_aligned and bool(FINAL_CLOSER.match(closer))
        return found

    def _is_private(self, definition: Definition) -> bool:
        if self.language.grammar or not self.language.private:  # a grammar's pattern is for other text than this
            return False
        header = " ".join(self.bare[definition.first : definition.header_last + 1])
        return bool(re.search(self.language.private, header[:_MAX_HEADER_CHARS]))

    def _declared_at(self, index: int, parent: Definition | None) -> Definition | None:
        is_in_header = parent is not None and index <= parent.header_last
        if is_in_header or index in self.nesting.quoted or not (declared := self._declared_in(index)):
            return None
        name, kind = declared
        is_local = parent is not None and parent.kind in CALLABLES
        if not kind or (is_local and (kind in (*VALUES, "namespace") or self.language.name == "haskell")):
            return None
        last = index if kind == "module" else self._header_last(index)
        if kind == "call" and not opens_brace(self.bare, last) and not self._has_body_on(index, last, name):
            return None
        if kind == "equation" and not _EQUATED.search(self.bare[last], 0, MAX_LINE_CHARS):
            return None
        definition = Definition(name, "function" if kind in ("call", "equation") else kind, index, index, last, last)
        definition.doc = doc_above(self.lines, index, self.language)
        if self.language.name == "objective-c" and kind == "method":
            selector = _SELECTOR_PART.findall(
                " ".join(self.bare[index : last + 1])[:_MAX_HEADER_CHARS].partition("{")[0]
            )
            definition.aliases = ("".join(f"{part}:" for part in selector),) if selector else ()
        elif self.language.name == "julia" and "." in name:  # Base.push! adds a method to push!
            definition.aliases = (name.rpartition(".")[2],)
        return definition

    def _declared_in(self, index: int) -> tuple[str, str] | None:
        text = self.lines[index][indent_of(self.bare[index]) :][:MAX_LINE_CHARS].rstrip()
        if self.wrapped.match(text):
            text += " " + "".join(self.lines[index + 1 : index + 2]).strip()[:MAX_LINE_CHARS]
        for kind, form in self.forms:
            if found := form.match(text):
                return found[found.lastindex or 0], kind
        return block_declared_in(text) if self.dialect.has_common_forms else None

    def _has_body_on(self, first: int, last: int, name: str) -> bool:
        """For a line that starts with a type, since `run(() => 1)` is only a call."""
        return not self.bare[first].lstrip().startswith(name) and bool(
            _BODY_FOLLOWS.search(self.bare[last][:MAX_LINE_CHARS])
        )

    def _header_last(self, first: int) -> int:
        """Past its parameters, a header goes on over deeper lines such as `returns (uint)`, up to a brace."""
        last = header_last(self.bare, first)
        # A call such as R6Class( or test_that( holds its body.
        if self.language.name == "r" and any("{" in line for line in self.bare[first:last]):
            return first
        if not self.dialect.has_braces:
            return last
        depth = indent_of(self.bare[first])
        for index, line in enumerate(self.bare[last : last + _MAX_TRAILING_LINES], last):
            text = line.strip()
            if index > last and text == "{":
                return index - 1
            if index > last and (not text or indent_of(line) <= depth):
                break
            if starts := _BODY_STARTS.search(text):
                return index if starts[0] in "{;" else last
        return last
