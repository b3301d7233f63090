"""`match="auto"`: the files that define a symbol or answer some words, with the lines that show it."""

from tinyjuice.search.enclosing import Outliner
from tinyjuice.search.evidence import WHOLE
from tinyjuice.search.query import Query, parse_words
from tinyjuice.search.results import Limits, Matches, Results, entry_for
from tinyjuice.search.snippets import Shape, Snippet, choose_snippets, line_worths, with_definitions
from tinyjuice.search.symbols import defining_lines
from tinyjuice.text.wording import counted
from tinyjuice_mcp.search.finding import Candidate, Findings, find
from tinyjuice_mcp.search.walking import Tree
from tinyjuice_mcp.system.parser import parse_in_worker
from tinyjuice_mcp.system.ripgrep import Watch

_CONFIRMED_FILES = 12
_MATCH_SHARE = 0.5  # a line counts as a match when it has this much of what the file's best line has
_NAME_IN_QUESTION = 0.3  # a name in a question sets the scene; the other words say what is wanted from it
_CLOSE_RIVAL = 0.75  # a file with this share of the best score may well be the answer
_CONTENDER = 0.5  # below this share, a file gets a third of the snippets
_OPENING_LINES = 6


def search(tree: Tree, query: Query, limits: Limits, watch: Watch) -> Results:
    findings, notes = find(tree, query, limits.files, watch), []
    parts = parse_words(query.text)
    if query.symbol and not findings.candidates and not findings.unread and len(parts.terms) > 1:
        findings, notes = find(tree, parts, limits.files, watch), ["[that name is nowhere; these match its words]"]
    outliner = Outliner(parse_in_worker)
    if findings.query.symbol:
        _confirm_definitions(findings, outliner)
    entries = []
    for rank, candidate in enumerate(findings.candidates):
        watch.check_cancelled()
        closeness = findings.score(candidate) / (findings.score(findings.candidates[0]) or 1)
        shape = _shape(findings.query, candidate, rank, closeness, limits)
        snippets = _snippets(candidate, findings, outliner, shape) if rank < limits.files else []
        entries.append(entry_for(candidate.path, _matches(candidate, findings), snippets, limits, closeness**2))
    label = f"{counted(len(entries) + len(findings.unread), 'file')} ranked"
    is_substitute = bool(notes) or not (findings.unread or any(each.evidence.hits for each in findings.candidates))
    return Results(entries, label, notes, findings.unread, is_substitute)


def _confirm_definitions(findings: Findings, outliner: Outliner) -> None:
    """Ranking judged declarations by their line alone. For the best few files, ask the parser."""
    for candidate in findings.candidates[:_CONFIRMED_FILES]:
        outline = outliner.outline(candidate.path, candidate.evidence.source)
        defining, is_member = defining_lines(candidate.evidence, outline, findings.query)
        candidate.signals |= {"definition": max(defining.values(), default=0), "member": float(is_member)}
    if any(candidate.signals.get("member") for candidate in findings.candidates):
        for candidate in findings.candidates:  # other classes' members of that name are only namesakes
            candidate.signals["definition"] *= candidate.signals.get("member", 0)
    findings.sort()


def _shape(query: Query, candidate: Candidate, rank: int, closeness: float, limits: Limits) -> Shape:
    """The likely answer gets enough lines to act on, and the others enough to be ruled in or out."""
    is_rival = closeness >= _CLOSE_RIVAL and rank < 4
    count = limits.snippets if closeness >= _CONTENDER else -(-limits.snippets // 3)
    if query.symbol:
        definition = 24 if rank == 0 else 8 if is_rival else 3
        use = 1 if candidate.signals["definition"] or closeness < _CLOSE_RIVAL else 5
        return Shape(count, limits.lines(use), limits.lines(definition), min_worth=0.15)
    lines = 12 if rank == 0 else 7 if is_rival else 3
    return Shape(count, limits.lines(lines), limits.lines(lines + lines // 3), 0.5 if is_rival else 0.9)


def _snippets(candidate: Candidate, findings: Findings, outliner: Outliner, shape: Shape) -> list[Snippet]:
    evidence, query = candidate.evidence, findings.query
    if not evidence.hits:
        opening = set(range(min(len(evidence.source.lines), _OPENING_LINES)))
        return [Snippet(0, 0, opening)] if opening else []
    outline = outliner.outline(candidate.path, evidence.source)
    worths = line_worths(evidence, query, findings.shares)
    defining, _ = defining_lines(evidence, outline, query)
    if query.symbol:
        worths = with_definitions(worths, defining)
    else:
        worths |= {line: worths.get(line, 0) + _NAME_IN_QUESTION * sure for line, sure in defining.items()}
    return choose_snippets(worths, outline, shape)


def _matches(candidate: Candidate, findings: Findings) -> Matches:
    evidence, shares = candidate.evidence, findings.shares
    floor = 0 if findings.query.symbol else _MATCH_SHARE * min(candidate.signals["line"], WHOLE)
    coverage = {
        line: sum(shares[index] * each for index, each in found.items()) for line, found in evidence.hits.items()
    }
    return Matches(evidence.source, {line: 1 for line, share in coverage.items() if share >= floor}, evidence.columns)
