"""Rank search results: definitions and query matches, then a turn for each file, with exact counts of the rest."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, islice

from tinyjuice.code.declarations import FUNCTION_KEYWORDS, MAX_LINE_CHARS, MODIFIERS, TYPE_KEYWORDS, VALUE_KEYWORDS
from tinyjuice.compressors.matches.parse import Matches, Run, read_matches
from tinyjuice.compressors.plain import by_folder
from tinyjuice.compressors.query_hits import term_patterns
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.paths import weigher
from tinyjuice.text.wording import counted
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection, Span

_FIRST, _NAMES, _MATCHES, _CONTEXT = range(1, 5)

_COUNT_CHARS = 8  # what a count adds to a heading or a marker: " (12)"
_COUNTS_SHARE = 0.8  # names and numbers are denser than the estimate
_HEADINGS_SHARE = 0.6  # past this share of the budget, files are named by folder
_INDEX_SHARE = 0.3
_FIRST_SHARE = 0.45  # when most lines are definitions, they must leave room to name the files
_REACH = 5
_LINE_CHARS = 200
_TURN_LINES = 2
_DEFINITIONS_PER_FILE = 200
_EXACT_WEIGHT = 4  # of a definition of the very name that was searched for

# One pattern from the shared keywords: `declaration_in` on every line would add half to the time of a view.
_DEFINITION = re.compile(
    rf"(?:[ \t]{{0,40}}+{MODIFIERS}(?:{TYPE_KEYWORDS}|{FUNCTION_KEYWORDS}|typedef|impl|module)"  # pub fn load
    r"(?:<[^>]{0,80}>)?[ *]+(?:\([^)]{0,80}\) )?"  # impl<T> Load, func (s *Store) Load
    rf"|(?:export |pub )?(?:{VALUE_KEYWORDS}) |(?=[A-Z_]{{3,80}}(?:: \w+)? = )"  # const load, LOAD = 1
    r"|(?:[a-z_]\w{0,40}\*? ){1,4}\*?(?=\w+\([^;]{0,200}$))(\w+)"  # static int load(
)
PLACE = re.compile(r"(?:[:-]?\d+[:-](?:\d+:)?|[:-])")  # after the path: ":12:", ":12:5:", "-12-" or ":"
_VALUED_FLAGS = frozenset(["-A", "-B", "-C", "-g", "-t", "-T", "-m", "--glob", "--type", "--include", "--exclude"])


def select(request: Request) -> Selection:
    matches = request.parsed(read_matches)
    runs, room = matches.runs, Budget(request.budget.dense_chars, "chars")
    counts: Counter[str] = Counter()
    for run in runs:
        counts[run.path] += run.count
    label = counted(counts.total(), "match")
    if any(counts):  # the output of a search in one file names none
        label += f" in {counted(len(+counts), 'file')}"  # grep -c also lists the files with no match
    if matches.counts_only:
        index_lines = Span(0, 0, 1, _NAMES, _index(+counts, room.share(_COUNTS_SHARE).inside_frame.limit))
        return matches.plain.selection([index_lines], matches.asides, lambda start, stop: "", label)
    view = _View(matches, term_patterns(request.query) + term_patterns(_pattern(request)))
    weigh = weigher(counts)
    marker_chars = room.marker_size + _COUNT_CHARS
    first_room = _FIRST_SHARE * room.limit
    for rank, (index, start) in enumerate(islice(_leading(request, matches, weigh), request.max_tokens // 8)):
        span = view.line(index, start)
        span.tier, span.score = _FIRST if first_room > 0 else _MATCHES, 1 + 1 / (rank + 1)
        first_room -= len(span.text or "") + len(runs[index].path) / 2 + marker_chars
    if sum(len(run.path) + marker_chars for run in runs) <= _HEADINGS_SHARE * room.limit:
        extra = [view.heading(index) for index in range(len(runs))]
    else:
        extra = [Span(runs[-1].stop, runs[-1].stop, 1, _NAMES, _index(counts, room.share(_INDEX_SHARE).limit))]
    reach = _REACH * room.limit
    allowance = max(reach // len(runs), _LINE_CHARS)
    # Source comes first. A sort would weigh every file, of which few are reached.
    source = (index for index, run in enumerate(runs) if weigh(run.path) == 1)
    for index in chain(source, (index for index, run in enumerate(runs) if weigh(run.path) < 1)):
        reach -= view.add_turns(index, weigh(runs[index].path), allowance)
        if reach < 0:
            break
    return matches.plain.selection([*extra, *view.lines.values()], matches.asides, view.describe_gap, label)


def _pattern(request: Request) -> str:
    """What was searched for, when the call says."""
    words = request.argv[request.argv.index("grep") + 1 :] if "grep" in request.argv else request.argv[1:]
    operands = (word for flag, word in zip(("", *words), words, strict=False) if flag not in _VALUED_FLAGS)
    found = next((word for word in operands if not word.startswith("-")), "") or request.arguments.get("pattern", "")
    return re.sub(r"\\\w", " ", str(found))


def _leading(request: Request, matches: Matches, weigh: Callable[[str], float]) -> Iterator[tuple[int, int]]:
    """The run and the offset of each line that matches the query, then of each definition, best first."""
    text, runs = matches.plain.text, matches.runs
    seen = set()
    for start in matches.plain.lines_matching(request.query)[: request.max_tokens // 50]:
        index = matches.run_at(start)
        if index >= 0 and runs[index].body <= start < runs[index].stop and not text.startswith("--\n", start):
            seen.add(start)
            yield index, start
    words = set(re.findall(r"\w+", _pattern(request).lower()))
    definitions, spellings = [], Counter[str]()
    for index, run in enumerate(runs):
        for rank, (start, line, name) in enumerate(islice(_definitions(matches, run), _DEFINITIONS_PER_FILE)):
            weight = weigh(run.path)
            # A line that defines something else and only mentions the name is an ordinary match.
            is_near = not words or (weight == 1 and any(word in name for word in words))
            if (name in words or is_near) and start not in seen:
                # The same line over and over, or an impl block, is a use of the name more than its definition.
                spellings[line] += 1
                uses = spellings[line] * (2 if line.startswith("impl") else 1)
                definitions.append((-(_EXACT_WEIGHT if name in words else 1) * weight / uses, rank, index, start))
    yield from ((index, start) for *_, index, start in sorted(definitions))


def _definitions(matches: Matches, run: Run) -> Iterator[tuple[int, str, str]]:
    """The offset, the text and the lower-case name of each match in the run that declares something."""
    text, start = matches.plain.text, run.body
    path_chars = 0 if matches.headed else len(run.path)
    while start < run.stop:
        stop = text.index("\n", start)
        place = PLACE.match(text, start + path_chars, stop)
        if place and place[0].endswith(":"):
            found = _DEFINITION.match(text, place.end(), min(stop, place.end() + MAX_LINE_CHARS))
            if found:
                yield start, text[place.end() : stop].strip(), found[1].lower()
        start = stop + 1


def _index(counts: Counter[str], room: int) -> str:
    """Files by folder, with their counts: all of them, or those with most matches."""
    named, folders = [], set()
    for path, count in counts.most_common():
        folder, _, name = path.rpartition("/")
        room -= len(name) + 6 + (0 if folder in folders else len(folder) + 3)
        if room < 0:
            break
        folders.add(folder)
        named.append((path, count))
    lines = ["[matches by file]", *by_folder((path, str(count)) for path, count in sorted(named))]
    if rest := len(counts) - len(named):
        lines.append(f"[and {counts.total() - sum(count for _, count in named)} in {counted(rest, 'other file')}]")
    return "\n".join(lines)


class _View:
    def __init__(self, matches: Matches, wanted: list[re.Pattern[str]]) -> None:
        self.matches, self.text, self.runs, self.wanted = matches, matches.plain.text, matches.runs, wanted
        self.before = list(accumulate((run.count for run in self.runs), initial=0))
        self.headings: dict[int, Span] = {}
        self.lines: dict[int, Span] = {}

    def heading(self, index: int) -> Span:
        run = self.runs[index]
        title = f"{self.matches.full_path(run)} ({run.count})" if run.path else ""
        return self.headings.setdefault(index, Span(run.start, run.body, 1, _NAMES, title))

    def line(self, index: int, start: int) -> Span:
        """A line without its path. Of a long one, only the part around the match."""
        text, run = self.text, self.runs[index]
        begin, stop = start, text.index("\n", start) + 1
        if not self.matches.headed and not text.startswith("--\n", start):
            begin += len(run.path)
            if text[begin + 1].isdigit():  # "12:text" needs no ":" before it
                begin += 1
        if text.startswith("\n", stop, run.stop):  # the blank line that ends a file's matches
            stop += 1
        shown = text[begin:stop].rstrip("\r\n")
        if len(shown) > 2 * _LINE_CHARS:
            hit = next(filter(None, (term.search(shown) for term in self.wanted)), None)
            place, first = PLACE.match(shown), max(hit.start() - _LINE_CHARS // 2, 0) if hit else 0
            if first > _LINE_CHARS // 2 and place:
                shown, stop = f"{place[0]}…{shown[first : first + _LINE_CHARS]}…", begin + place.end()
            else:
                shown, stop = shown[: first + _LINE_CHARS], begin + first + _LINE_CHARS
        return self.lines.setdefault(start, Span(start, stop, 0, _CONTEXT, shown, self.heading(index)))

    def add_turns(self, index: int, weight: float, allowance: int) -> int:
        """Make candidates of a file's first lines, each turn of them worth less. Returns their length."""
        run = self.runs[index]
        start, spent, seen = run.body, 0, 0
        while start < run.stop and spent < allowance:
            stop = self.text.index("\n", start) + 1
            if stop - start > 1:
                span, is_match = self.line(index, start), self.matches.count_in(run, start, stop) > 0
                if not span.score:
                    span.tier, span.score = _MATCHES if is_match else _CONTEXT, weight / (1 + seen // _TURN_LINES)
                spent += 8
                if is_match:
                    seen += 1
                    spent += len(span.text or "")
            start = stop
        return spent

    def describe_gap(self, start: int, stop: int) -> str:
        count = self._matches_before(stop) - self._matches_before(start)
        if not count:
            return ""
        first, last = self.matches.run_at(start), self.matches.run_at(stop - 1)
        files = len({run.path for run in self.runs[max(first, 0) : last + 1]})
        return counted(count, "match") + (f" in {files} files" if files > 1 else "")

    def _matches_before(self, offset: int) -> int:
        index = self.matches.run_at(offset)
        if index < 0 or offset >= self.runs[index].stop:
            return self.before[index + 1]
        run = self.runs[index]
        return self.before[index] + (self.matches.count_in(run, run.body, offset) if offset > run.body else 0)
