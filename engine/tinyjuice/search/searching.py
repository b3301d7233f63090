"""Find the files that define a symbol or answer some words, with the lines that show it. See exact.py for patterns."""

from tinyjuice.code.definitions import Parser
from tinyjuice.search import exact
from tinyjuice.search.corpus import Corpus, Matches
from tinyjuice.search.evidence import WHOLE
from tinyjuice.search.listing import listed_file, listing_of
from tinyjuice.search.outlines import Outliner, defining_lines
from tinyjuice.search.query import Query, parse_query, parse_words
from tinyjuice.search.shortlist import Candidate, Shortlist, shortlist
from tinyjuice.search.snippets import Limits, Shape, Snippet, choose_snippets, line_worths
from tinyjuice.text.wording import counted
from tinyjuice.views.selection import Selection

_CONFIRMED_FILES = 12
_MATCH_SHARE = 0.5  # a line counts as a match when it has this much of what the file's best line has
_CLOSE_RIVAL = 0.75  # a file with this share of the best score may well be the answer
_CONTENDER = 0.5  # below this share, a file gets a third of the snippets
_OPENING_LINES = 6  # what is shown of a file that matches by its name alone


def search_files(corpus: Corpus, text: str, match: str, limits: Limits, parser: Parser) -> tuple[Selection, bool]:
    """The listing, and whether the search missed. A miss lists the nearest things, if there are any."""
    if match == "auto" and (query := parse_query(text)).terms:  # one with no words, such as "=>", is taken literally
        return _search_terms(corpus, query, limits, Outliner(parser))
    listing = exact.search(corpus, text, limits, Outliner(parser), is_regex=match == "regex")
    return listing, not listing.spans


def _search_terms(corpus: Corpus, query: Query, limits: Limits, outliner: Outliner) -> tuple[Selection, bool]:
    found = shortlist(corpus, query, limits.files)
    parts = parse_words(query.text)
    by_words = bool(query.symbol) and not found.candidates and not found.unread and len(parts.terms) > 1
    if by_words:
        found = shortlist(corpus, parts, limits.files)
    if found.query.symbol:
        _confirm_definitions(found, outliner)
    files = []
    for rank, candidate in enumerate(found.candidates):
        corpus.check_cancelled()
        closeness = found.score(candidate) / (found.score(found.candidates[0]) or 1)
        shape = _shape(found.query, candidate, rank, closeness, limits)
        snippets = _snippets(candidate, found, outliner, shape) if rank < limits.files else []
        files.append(listed_file(candidate.path, _matches(candidate, found), snippets, limits, closeness**2))
    listing = listing_of(files, found.unread, limits.files, f"{counted(len(files) + len(found.unread), 'file')} ranked")
    if by_words:
        listing.note = "[that name is nowhere; these match its words]"
    has_hits = found.unread or any(each.evidence.hits for each in found.candidates)
    return listing, by_words or not has_hits


def _confirm_definitions(found: Shortlist, outliner: Outliner) -> None:
    """Ranking judged declarations by their line alone. For the best few files, ask the parser."""
    for candidate in found.candidates[:_CONFIRMED_FILES]:
        outline = outliner.outline(candidate.path, candidate.evidence.source)
        defining, is_member = defining_lines(candidate.evidence, outline, found.query)
        candidate.signals |= {"definition": max(defining.values(), default=0), "member": float(is_member)}
    if any(candidate.signals.get("member") for candidate in found.candidates):
        for candidate in found.candidates:  # other classes' members of that name are only namesakes
            candidate.signals["definition"] *= candidate.signals.get("member", 0)
    found.sort()


def _shape(query: Query, candidate: Candidate, rank: int, closeness: float, limits: Limits) -> Shape:
    """The likely answer gets enough lines to act on, and the others enough to be ruled in or out."""
    is_rival = closeness >= _CLOSE_RIVAL and rank < 4
    count = limits.snippets if closeness >= _CONTENDER else (limits.snippets + 2) // 3
    if rank == 0:
        lines, definition = 12, 24
    elif is_rival:
        lines, definition = 7, 8
    else:
        lines, definition = 3, 3
    if query.symbol:
        use = 1 if candidate.signals["definition"] or closeness < _CLOSE_RIVAL else 5
        return Shape(count, limits.lines(use), limits.lines(definition), min_worth=0.15)
    return Shape(count, limits.lines(lines), limits.lines(lines + lines // 3), min_worth=0.5 if is_rival else 0.9)


def _snippets(candidate: Candidate, found: Shortlist, outliner: Outliner, shape: Shape) -> list[Snippet]:
    evidence = candidate.evidence
    if not evidence.hits:
        opening = set(range(min(len(evidence.source.lines), _OPENING_LINES)))
        return [Snippet(0, opening)] if opening else []
    outline = outliner.outline(candidate.path, evidence.source)
    return choose_snippets(line_worths(evidence, outline, found.query, found.shares), outline, shape)


def _matches(candidate: Candidate, found: Shortlist) -> Matches:
    evidence = candidate.evidence
    floor = 0 if found.query.symbol else _MATCH_SHARE * min(candidate.signals["line"], WHOLE)
    counts = {line: 1 for line in evidence.hits if evidence.coverage(line, found.shares) >= floor}
    return Matches(evidence.source, counts, evidence.columns)
