"""Which lines of a file answer a query: what it names, what uses those names, and what matches its words."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cached_property

from tinyjuice.code import symbols
from tinyjuice.code.languages import Language
from tinyjuice.code.model import CALLABLES, VALUES, Definition, Structure
from tinyjuice.reading.passages import Passage, passages_of, remark_lines
from tinyjuice.reading.queries import last_part, split_query
from tinyjuice.text.ranking import query_terms, relevance
from tinyjuice.text.source import Source
from tinyjuice.views.budget import Budget

_CALL = re.compile(r"\b(\w+)\(")
_MAX_NAMESAKES = 6

# In tokens, by estimate.
_AIM = 1000  # past this, only what the query names is added
_WHOLE_NAMED = 1200
_WHOLE_BEST = 650
_WHOLE_LESSER = 300

_MAX_MATCHES = 3
_GOOD_ENOUGH = 0.65  # of the best match's score
_IN_NAMED_CLASS = 1.5
_GOOD_ENOUGH_IF_CALLED = 0.35
_GOOD_ENOUGH_PART = 0.4
_MAX_HELPERS = 2
_MIN_USES, _MAX_USES = 4, 16  # of one name; of all the names together
_MAX_WINDOWS = 60
_LINES_BEFORE, _LINES_AFTER = 2, 4  # what follows a match usually says more than what leads up to it
_MAX_RANKED_CHARS = 20_000


class Focus:
    def __init__(self, source: Source, structure: Structure, language: Language) -> None:
        self.source, self.definitions, self.language = source, structure.definitions, language
        self.passages = passages_of(source, structure)
        self.groups: list[list[int]] = []
        """The lines to show, the most wanted first."""
        self.shown: set[int] = set()
        self.absent: list[str] = []
        """Identifiers of the query that are nowhere in the file."""
        self.unshown_uses: set[int] = set()
        self.long_classes: list[Definition] = []
        """Named by the query, but too long to show."""
        self.scores: dict[Passage, float] = {}

    def choose(self, query: str) -> None:
        names, words = split_query(query, self.definitions)
        found = {name: symbols.named(self.definitions, name)[:_MAX_NAMESAKES] for name in names}
        uses = {name: self._uses(name) for name in names if all(each.kind in VALUES for each in found[name])}
        self.absent = [name for name, lines in uses.items() if not lines and not found[name]]
        # A name that is not here may be a near miss, so its parts are matched as words.
        topic = " ".join([*words, *self.absent])
        for definition in dict.fromkeys(each for namesakes in found.values() for each in namesakes):
            self._show_named(definition, " ".join([topic, *uses]))
        self.scores = self._scores(topic or query)
        for lines in sorted(uses.values(), key=len):
            self._show_uses(lines, max(_MAX_USES // len(uses), _MIN_USES))
        if topic or not self.groups:
            self._show_matches(topic or query)
            self._show_helpers()

    def _show_named(self, definition: Definition, topic: str) -> None:
        lines = range(definition.opening, definition.last + 1)
        has_members = definition.kind not in CALLABLES and any(each.parent is definition for each in self.definitions)
        if self._tokens(lines) <= _WHOLE_NAMED:
            self._show(lines)
        elif has_members:
            own = next((each.lines for each in self.passages if each.definition is definition), [])
            self._show([*_header(definition), *self._start_of(own, _WHOLE_LESSER)])
            self.long_classes.append(definition)
        else:
            parts = self._matching_parts(lines, topic, _AIM)
            self._show([*_header(definition), *parts] if parts else lines)

    def _uses(self, name: str) -> set[int]:
        """The lines of code with the name, or else the comments. Failing both, the lines that have it in a word."""
        word = re.escape(last_part(name))
        for pattern in (rf"(?<![^\W_]){word}(?!\w)", f"(?i){word}"):
            if lines := {self.source.line_at(each.start()) for each in re.finditer(pattern, self.source.text)}:
                return lines - self._remarks or lines
        return set()

    @cached_property
    def _remarks(self) -> set[int]:
        return remark_lines(self.source, self.language)

    def _show_uses(self, uses: set[int], most: int) -> None:
        users = [each for each in self.passages if not uses.isdisjoint(each.lines)]
        whole = _WHOLE_BEST if len(users) <= _MAX_MATCHES else _WHOLE_LESSER
        for passage in sorted(users, key=lambda passage: -self.scores[passage]):
            lines = [line for line in passage.lines if line in uses and line not in self.shown][:most]
            most -= len(lines)
            if lines and passage.definition and self._tokens(passage.lines) <= min(whole, self._room):
                self._show(passage.lines)
            elif lines:
                near = [each for line in lines for each in self._window(line, passage.lines)]
                self._show(near if self._tokens(near) <= self._room else lines)
        self.unshown_uses |= uses
        if not users:  # it is only imported
            self._show(sorted(uses)[:most])

    def _show_matches(self, topic: str) -> None:
        best = sorted(self.scores, key=lambda passage: -self.scores[passage])[:_MAX_MATCHES]
        for passage in best:
            score = self.scores[passage]
            room = min(_WHOLE_BEST, self._room)
            if passage is best[0]:
                room = max(room, _WHOLE_LESSER)
            if not score or score < self.scores[best[0]] * _GOOD_ENOUGH:
                break
            key = passage.definition if passage.definition and passage.definition.kind == "key" else None
            if key and self._tokens(nested := range(key.opening, key.last + 1)) <= min(room, _WHOLE_LESSER):
                self._show(nested)  # a key means little without what it holds
            elif self._tokens(set(passage.lines) - self.shown) <= room:
                self._show(passage.lines)
            elif room >= _WHOLE_LESSER:
                self._show(self._matching_parts(passage.lines, topic, room if passage is best[0] else _WHOLE_LESSER))

    def _show_helpers(self) -> None:
        """Short functions that the shown code calls and that match too, which would be the agent's next question."""
        called = {name for line in self.shown for name in _CALL.findall(self.source.lines[line])}
        least = max(self.scores.values(), default=0) * _GOOD_ENOUGH_IF_CALLED
        helpers = [
            passage
            for passage, score in self.scores.items()
            if score > least and passage.definition and passage.definition.name in called
        ]
        unseen = [each for each in helpers if self.shown.isdisjoint(each.lines)]
        for passage in sorted(unseen, key=lambda passage: -self.scores[passage])[:_MAX_HELPERS]:
            if self._tokens(passage.lines) <= min(_WHOLE_LESSER, self._room):
                self._show(passage.lines)

    def _scores(self, topic: str) -> dict[Passage, float]:
        names = [each.definition.name if each.definition else "" for each in self.passages]
        texts = [self._text(each.lines) for each in self.passages]
        scores = dict(zip(self.passages, symbols.match_scores(topic, names, texts), strict=True))
        for passage in scores:
            if any(each.first <= passage.lines[0] <= each.last for each in self.long_classes):
                scores[passage] *= _IN_NAMED_CLASS
        return scores

    def _matching_parts(self, lines: Sequence[int], topic: str, max_tokens: float) -> list[int]:
        if not query_terms(topic):
            return []
        worths = dict(zip(lines, relevance(topic, [self.source.lines[line] for line in lines]), strict=True))
        centres = sorted(filter(worths.__getitem__, lines), key=lambda line: -worths[line])[:_MAX_WINDOWS]
        windows = [self._window(line, worths) for line in centres]
        # As a whole, a window with several of the words beats one that repeats a single word.
        scores = relevance(topic, list(map(self._text, windows)))
        kept: dict[int, None] = {}
        for score, window in sorted(zip(scores, windows, strict=True), key=lambda pair: -pair[0]):
            is_wanted = score >= max(scores) * _GOOD_ENOUGH_PART and self._tokens({*kept, *window}) <= max_tokens
            if is_wanted or not kept:
                kept |= dict.fromkeys(window)
        return list(kept)

    def _window(self, centre: int, within: Container[int]) -> list[int]:
        near = range(centre - _LINES_BEFORE, centre + _LINES_AFTER + 1)
        return self.source.trimmed((line for line in near if line in within), centre)

    def _text(self, lines: Iterable[int]) -> str:
        return "\n".join(self.source.lines[line] for line in lines)[:_MAX_RANKED_CHARS]

    def _start_of(self, lines: Sequence[int], max_tokens: float) -> list[int]:
        kept: list[int] = []
        for line in lines:
            max_tokens -= self._tokens([line])
            if max_tokens < 0 or (kept and line != kept[-1] + 1):
                break
            kept.append(line)
        return kept

    def _show(self, lines: Iterable[int]) -> None:
        if new := [line for line in dict.fromkeys(lines) if line not in self.shown]:
            self.groups.append(new)
            self.shown.update(new)

    @property
    def _room(self) -> float:
        return _AIM - self._tokens(self.shown)

    def _tokens(self, lines: Iterable[int]) -> float:
        """Indentation is one token however deep it is."""
        return Budget.tokens_in(sum(len(self.source.lines[line].lstrip()) + 2 for line in lines))


def _header(definition: Definition) -> range:
    return range(definition.header_first, definition.header_last + 1)
