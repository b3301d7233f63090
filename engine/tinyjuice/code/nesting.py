"""Which brackets and keywords close which, once comments and strings are out of the way."""

import re
from collections.abc import Iterator
from functools import cached_property

from tinyjuice.code.languages import indent_of
from tinyjuice.limits import MAX_PARSE_CHARS
from tinyjuice.text.source import Source

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_NOT_LINE_END = re.compile(r"[^\n]")
_BRACKET = r"(?P<opens>[(\[{])|(?P<closes>[)\]}])"
_STRAYS_SKIPPED = 3  # a closing bracket looks past this many that are open for its own


def opaque_pattern(comments: str, strings: str) -> str:
    return rf"(?m)(?P<comment>{comments})|{strings}"


def filler(found: re.Match[str]) -> str:
    """What stands for a match of an `opaque_pattern`."""
    mark = '"' if found["comment"] is None else " "
    return _NOT_LINE_END.sub(mark, found[0]) if "\n" in found[0] else mark * len(found[0])


class Nesting:
    def __init__(self, source: Source, opaque: str, opening_words: str = "", closing_word: str = "") -> None:
        """`opaque` is an `opaque_pattern`. The words are patterns, and count only outside round and square brackets."""
        self.source = source
        self.quoted: set[int] = set()
        """The lines that start inside a string."""
        self.is_paired = len(source.text) <= MAX_PARSE_CHARS
        """If not, the text is taken as it is, since one pass over it would hold up every other call for seconds."""
        text = source.text.replace("\ufeff", " ", 1)
        self.bare = Source(re.sub(opaque, self._hide, text) if self.is_paired else text)
        """Of the same length, with spaces for comments and quotation marks for strings."""
        self.closer_of: dict[int, int] = {}
        """By offset."""
        self.strays: list[int] = []
        """The lines, in order, of what opens or closes and has no partner that can be trusted."""
        if not self.is_paired:
            return
        words = rf"|(?P<begins>{opening_words})|(?P<ends>{closing_word})" if opening_words else ""
        unpaired = list(self._pair(re.compile(_BRACKET + words, re.MULTILINE)))
        if unpaired:  # then any pair may be wrong, unless the layout agrees with it
            doubtful = [opener for opener, closer in self.closer_of.items() if not self._is_aligned(opener, closer)]
            unpaired += [*doubtful, *map(self.closer_of.pop, doubtful)]
            self.strays = sorted({source.line_at(offset) for offset in unpaired})

    def _hide(self, found: re.Match[str]) -> str:
        if found["comment"] is None and (line_ends := found[0].count("\n")):
            first = self.source.line_at(found.start()) + 1
            self.quoted.update(range(first, first + line_ends))
        return filler(found)

    def _pair(self, tokens: re.Pattern[str]) -> Iterator[int]:
        """Fills `closer_of`, and yields the offsets that are left over."""
        waiting: list[tuple[str, int]] = []
        for token in tokens.finditer(self.bare.text):
            role, offset = token.lastgroup, token.end() - 1
            if role == "opens":
                waiting.append((_CLOSERS[token[0]], offset))
            elif role != "closes" and waiting and waiting[-1][0] != "end":
                continue  # as in Julia's [x for x in items[2:end]]
            elif role == "begins":
                waiting.append(("end", offset))
            elif (mark := token[0] if role == "closes" else "end") in (each for each, _ in waiting[-_STRAYS_SKIPPED:]):
                while waiting[-1][0] != mark:
                    yield waiting.pop()[1]
                self.closer_of[waiting.pop()[1]] = offset
            else:
                yield offset
        yield from (offset for _, offset in waiting)

    def _is_aligned(self, opener: int, closer: int) -> bool:
        first, last = self.source.line_at(opener), self.source.line_at(closer)
        if first == last or self.bare.text[opener] == "(":
            return True
        return indent_of(self.bare.lines[first][:200]) == indent_of(self.bare.lines[last][:200])

    @cached_property
    def opened_on(self) -> list[int]:
        """For each line and the end, the line that opens the innermost pair or string around its start, or else -1."""
        pairs = sorted(self.closer_of.items(), reverse=True)
        around: list[tuple[int, int]] = []
        opened_on: list[int] = []
        for line, start in enumerate(self.source.starts):
            while pairs and pairs[-1][0] < start:
                if (closer := pairs.pop()[1]) >= start:
                    around.append((line - 1, closer))
            while around and around[-1][1] < start:
                around.pop()
            opened_on.append(line - 1 if line in self.quoted else around[-1][0] if around else -1)
        return opened_on
