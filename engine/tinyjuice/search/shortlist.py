"""Order files: first roughly, from counts and paths alone, then a shortlist by what reading them shows."""

import heapq
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from operator import call

from tinyjuice.code.declarations import MAX_LINE_CHARS, declaration_in, declaring_pattern
from tinyjuice.code.languages import language_for
from tinyjuice.search.corpus import Corpus, Matches, WordsFound
from tinyjuice.search.evidence import WHOLE, Evidence, gather
from tinyjuice.search.query import Query
from tinyjuice.search.scoring import TYPICAL_BYTES, Signals, saturation, score, term_shares
from tinyjuice.search.signals import path_signals, quoted_share, text_signals
from tinyjuice.text.paths import Roles

# How many files are read beyond those asked for. Reading three times as many changes no benchmark score.
_SPARE_FILES = 22
_SPARE_SYMBOL_FILES = 60  # one term is quick to find, and every use is worth listing
_SPARE_BYTES = 2 * 2**20
_HELD_BYTES = 64 * 2**20
_MIN_SCANNED_CHARS = 3  # shorter words are inside nearly every file
_WEIGHED_FILES = 400  # of the roughly best, how many have their size looked up
_MATCH_SHARE = 0.5  # a line counts as a match when it has this much of what the file's best line has
_PROSE = (".txt", ".rst", ".adoc", ".rdoc", ".html", ".log")


@dataclass(slots=True, eq=False)
class Candidate:
    path: str
    evidence: Evidence
    signals: Signals
    weight: float
    """What is left of its score for being a test, vendored or the like."""


@dataclass(slots=True)
class Shortlist:
    query: Query
    shares: list[float]
    candidates: list[Candidate]
    unread: list[str]
    """Further files that have a term, roughly best first."""

    def score(self, candidate: Candidate) -> float:
        return score(candidate.signals, self.query, candidate.weight)

    def closeness(self, candidate: Candidate) -> float:
        """Its score as a share of the best one."""
        return self.score(candidate) / (self.score(self.candidates[0]) or 1)

    def matches(self, candidate: Candidate) -> Matches:
        evidence = candidate.evidence
        floor = 0 if self.query.symbol else _MATCH_SHARE * min(candidate.signals["line"], WHOLE)
        counts = {line: 1 for line in evidence.hits if evidence.coverage(line, self.shares) >= floor}
        return Matches(evidence.source, counts, evidence.columns)

    def sort(self) -> None:
        self.candidates.sort(key=lambda candidate: (-self.score(candidate), candidate.path))


def shortlist(corpus: Corpus, query: Query, wanted: int) -> Shortlist:
    counts, phrases = _count_terms(corpus, query)
    shares = term_shares(counts, query.terms, len(corpus.files))
    limit = wanted + (_SPARE_SYMBOL_FILES if query.symbol else _SPARE_FILES)
    known = {path: {"phrase": quoted_share(len(found), query)} for path, found in phrases.items()}
    if query.symbol and len(counts) > limit:
        # A much used name is declared in one file among thousands, which counts alone would not pick out.
        for path, line in corpus.lines_matching(declaring_pattern(query.symbol), MAX_LINE_CHARS):
            if (declared := declaration_in(line)) and declared.name == query.symbol:
                signals = known.setdefault(path, {})
                signals["definition"] = max(signals.get("definition", 0), declared.strength)
        if query.qualifiers:
            for path in counts.keys() & corpus.count_words([query.qualifiers[-1].lower()], ())[0].keys():
                known.setdefault(path, {})["owner"] = 1.0
    order = _rough_order(corpus, counts, known, query, shares)
    found = Shortlist(query, shares, [], [])
    roles = Roles(query.text)
    held = 0
    for place, path in enumerate(order):
        enough = len(found.candidates) >= wanted
        late = place >= 2 * limit or corpus.expired()
        if len(found.candidates) >= limit or held > (_SPARE_BYTES if enough else _HELD_BYTES) or (enough and late):
            found.unread += [path for path in order[place:] if path in counts]
            break
        if source := corpus.read(path, [term.prefix for term in query.terms]):
            held += len(source.text)
            name = corpus.files[path]
            language = language_for(name)
            evidence = gather(source, query, is_code=_is_code(name), comments=language.comments if language else ())
            signals = path_signals(name, query, shares) | text_signals(evidence, query, shares)
            if evidence.hits or _is_named(signals):
                weight = 1.0 if signals["named_file"] else min(roles.weight(name), roles.content_weight(source.text))
                found.candidates.append(Candidate(path, evidence, signals, weight))
        elif path in counts:
            found.unread.append(path)
    found.sort()
    return found


def _count_terms(corpus: Corpus, query: Query) -> WordsFound:
    """Fillers and very short terms are not worth a pass. They count 0 here, and are looked for in the files read."""
    telling = [term for term in query.terms if not term.is_filler] or query.terms
    scanned = [
        term for term in telling if len(term.prefix) >= _MIN_SCANNED_CHARS or term.written or not term.prefix.isascii()
    ]
    rows, phrases = corpus.count_words([term.prefix for term in scanned or query.terms], query.phrases)
    for index, term in enumerate(query.terms):
        if scanned and term not in scanned:
            for row in rows.values():
                row.insert(index, 0)
    return rows, phrases


def _rough_order(
    corpus: Corpus, counts: Mapping[str, list[int]], known: Mapping[str, Signals], query: Query, shares: Sequence[float]
) -> list[str]:
    """Every file with a term in its text or its name, best first. `known` holds the signals found so far."""
    roles = Roles(query.text)
    scale = score(dict.fromkeys(("file", "passage", "names"), 1), query)
    # Looking a count's worth up is several times faster than working it out for each of many thousand files.
    worths = [cache(lambda count, share=share: scale * share * saturation(count)) for share in shares]
    scores = {path: sum(map(call, worths, row)) for path, row in counts.items()}
    fixed = {path: score(signals, query) for path, signals in known.items()}
    for path in _hinted(corpus.files, scores, query):
        signals = path_signals(corpus.files[path], query, shares)
        if path in counts or _is_named(signals):
            fixed[path] = fixed.get(path, 0) + score(signals, query)
    scores |= {path: scores.get(path, 0) + bonus for path, bonus in fixed.items()}
    ordered = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
    best: list[tuple[float, int, str]] = []
    for place, path in enumerate(ordered):
        if len(best) == _WEIGHED_FILES and scores[path] <= best[0][0]:
            break  # a role only lowers a score, so no later file can get in
        push = heapq.heappushpop if len(best) == _WEIGHED_FILES else heapq.heappush
        push(best, (scores[path] * roles.weight(corpus.files[path]), -place, path))

    def weighed(path: str) -> tuple[float, str]:
        # A long file is marked down only half way, since its best passage may be as good as any.
        length = math.sqrt(corpus.size(path) / TYPICAL_BYTES)
        uses = zip(counts.get(path, ()), shares, strict=False)
        estimate = fixed.get(path, 0) + scale * sum(saturation(count, length) * share for count, share in uses if count)
        return -estimate * roles.weight(corpus.files[path]), path

    return list(dict.fromkeys([*sorted((path for _, _, path in best), key=weighed), *ordered]))


def _hinted(files: Mapping[str, str], scores: Mapping[str, float], query: Query) -> list[str]:
    """The files whose name may say something of the query. Of very many, those whose text says most."""
    labels = [text for term in query.terms for text in (term.prefix[:4], term.abbreviation) if len(text) > 1]
    hint = re.compile("|".join(map(re.escape, labels)) or "(?!)")
    spelled = {name.rpartition("/")[2] for name in query.file_names}
    names = ((path, path.rpartition("/")[2].lower()) for path in files)
    hinted = ((path, name) for path, name in names if name in spelled or hint.search(name))
    ranked = ((name not in spelled, -scores.get(path, 0), path) for path, name in hinted)
    return [path for *_, path in heapq.nsmallest(_WEIGHED_FILES, ranked)]


def _is_named(signals: Signals) -> bool:
    return bool(signals["named_file"]) or signals["whole_file_name"] == 1


def _is_code(path: str) -> bool:
    if language := language_for(path):
        return language.family == "code" or language.name in ("sql", "css")
    return not path.lower().endswith(_PROSE)
