"""An `auto` search, from one pass over the tree to a ranked list of files with their evidence."""

from dataclasses import dataclass

from tinyjuice.code.declarations import declaration_in, declaring_pattern
from tinyjuice.code.languages import language_for
from tinyjuice.search import ranking
from tinyjuice.search.evidence import Evidence, gather
from tinyjuice.search.query import Query
from tinyjuice.search.signals import Signals, path_signals, quoted_share, text_signals
from tinyjuice.text.paths import Roles
from tinyjuice_mcp.search import matching
from tinyjuice_mcp.search.reading import read_source, size_of
from tinyjuice_mcp.search.spelling import cased
from tinyjuice_mcp.search.walking import Tree
from tinyjuice_mcp.system.ripgrep import Watch

# How many files are read beyond those asked for. Reading three times as many changes no benchmark score.
_SPARE_FILES = 22
_SPARE_SYMBOL_FILES = 60  # one term is quick to find, and every use is worth listing
_SPARE_BYTES = 2 * 2**20
_HELD_BYTES = 64 * 2**20
_MIN_SCANNED_CHARS = 3  # shorter words are inside nearly every file
_PROSE = (".txt", ".rst", ".adoc", ".rdoc", ".html", ".log")


@dataclass(slots=True, eq=False)
class Candidate:
    path: str
    evidence: Evidence
    signals: Signals
    weight: float
    """What is left of its score for being a test, vendored or the like."""


@dataclass(slots=True)
class Findings:
    query: Query
    shares: list[float]
    candidates: list[Candidate]
    unread: list[str]
    """Further files that have a term, roughly best first."""

    def score(self, candidate: Candidate) -> float:
        return ranking.score(candidate.signals, self.query, candidate.weight)

    def sort(self) -> None:
        self.candidates.sort(key=lambda candidate: (-self.score(candidate), candidate.path))


def find(tree: Tree, query: Query, wanted: int, watch: Watch) -> Findings:
    counts, quoting = _count_terms(tree, query, watch)
    shares = ranking.term_shares(counts, query.terms, len(tree.files))
    limit = wanted + (_SPARE_SYMBOL_FILES if query.symbol else _SPARE_FILES)
    known = {path: {"phrase": quoted_share(len(found), query)} for path, found in quoting.items()}
    if query.symbol and len(counts) > limit:
        # A much used name is declared in one file among thousands, which counts alone would not pick out.
        for path, strength in _declaring_files(tree, query.symbol, watch).items():
            known.setdefault(path, {})["definition"] = strength
    order = ranking.rough_order(tree.files, counts, known, query, shares, lambda path: size_of(tree.base / path))
    findings, roles, held = Findings(query, shares, [], []), Roles(query.text), 0
    sought = [each for term in query.terms for each in cased(term.prefix)]
    for place, path in enumerate(order):
        enough = len(findings.candidates) >= wanted
        late = watch.expired() if place < 2 * limit else True
        if len(findings.candidates) >= limit or held > (_SPARE_BYTES if enough else _HELD_BYTES) or (enough and late):
            findings.unread += [path for path in order[place:] if path in counts]
            break
        source = read_source(tree.base / path, sought)
        if source is None:
            findings.unread += [path] * (path in counts)
            continue
        held += len(source.text)
        name = tree.files[path]
        evidence = gather(source, query, is_code=_is_code(name))
        signals = path_signals(name, query, shares) | text_signals(evidence, query, shares)
        if evidence.hits or signals["named_file"] or signals["whole_file_name"] == 1:
            weight = 1.0 if signals["named_file"] else min(roles.weight(name), roles.content_weight(source.text))
            findings.candidates.append(Candidate(path, evidence, signals, weight))
    findings.sort()
    return findings


def _count_terms(tree: Tree, query: Query, watch: Watch) -> tuple[dict[str, list[int]], dict[str, set[str]]]:
    """How often each file has each term, and which of the phrases it has.

    Fillers and very short terms are not worth a pass. They count nothing here, and are looked for in the files read.
    """
    prefixes = [term.prefix for term in query.terms]
    telling = [term.prefix for term in query.terms if not term.is_filler] or prefixes
    scanned = [each for each in telling if len(each) >= _MIN_SCANNED_CHARS or not each.isascii()] or prefixes
    rows, quoting = matching.count_words(tree, scanned, query.phrases, watch)
    for index, prefix in enumerate(prefixes):
        for row in rows.values() if prefix not in scanned else ():
            row.insert(index, 0)
    return rows, quoting


def _declaring_files(tree: Tree, name: str, watch: Watch) -> dict[str, float]:
    strengths: dict[str, float] = {}
    for path, line in matching.find_lines(tree, declaring_pattern(matching.escape(name)), watch):
        if (declared := declaration_in(line)) and declared.name == name:
            strengths[path] = max(strengths.get(path, 0), declared.strength)
    return strengths


def _is_code(path: str) -> bool:
    language = language_for(path)
    return language.family == "code" or path.lower().endswith(".sql") if language else not path.lower().endswith(_PROSE)
