"""One search, by whichever kind of match it asks for. For `auto`, the answers to its parts are put together here."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from tinyjuice.code.references import ReferenceParser
from tinyjuice.search.blocks import Block, Offer
from tinyjuice.search.corpus import Corpus, Matches
from tinyjuice.search.exact import search_text
from tinyjuice.search.listed import Found, ListedFile, listed_file
from tinyjuice.search.names import confirm_definitions, is_defined, name_blocks, owner_notes
from tinyjuice.search.outlines import Outliner
from tinyjuice.search.parts import Parts, parts_of
from tinyjuice.search.patterns import pattern_offers, regex_finder, usable_patterns
from tinyjuice.search.query import Query, parse_query, parse_words
from tinyjuice.search.questions import answering_blocks
from tinyjuice.search.references import search_references
from tinyjuice.search.request import Request
from tinyjuice.search.shortlist import Shortlist, shortlist
from tinyjuice.search.showing import MatchedFile, list_matches, named_files
from tinyjuice.secrets import mask
from tinyjuice.text.wording import counted

_MAX_NOTE_CHARS = 200
_LIKELY_FILES = 2
_NAMED_BESIDE = 4  # files, with those that define and call a name


def search_files(corpus: Corpus, request: Request, parser: ReferenceParser) -> Found:
    outliner = Outliner(parser)
    if request.match == "references":
        return search_references(corpus, request, outliner)
    if request.match != "auto" or not (query := parse_query(request.text)).terms:
        return search_text(corpus, request, outliner)  # a query with no words, such as "=>", is taken literally
    parts = parts_of(request.text)
    if parts and (not query.symbol or request.show == "definitions"):
        found = _search_parts(corpus, parts, request, outliner)
        if found.files:
            return found
    return _search_ranked(corpus, query, request, outliner)


def _search_ranked(corpus: Corpus, query: Query, request: Request, outliner: Outliner) -> Found:
    """For one name, or for words."""
    ranked = shortlist(corpus, query, request.files)
    words = parse_words(query.text)
    by_words = bool(query.symbol) and not ranked.candidates and not ranked.unread and len(words.terms) > 1
    if by_words:
        ranked = shortlist(corpus, words, request.files)
    if ranked.query.symbol:
        confirm_definitions(ranked, outliner)
    found = _found([_offers(ranked, request, outliner, is_alone=True)], ranked.unread, request, outliner)
    found.notes = ["[that name is nowhere; these match its words]"] if by_words else owner_notes(ranked)
    found.is_miss = by_words or not (ranked.unread or any(each.evidence.hits for each in ranked.candidates))
    if ranked.query.symbol:
        _put_blocks_first(found, request, at_least=_NAMED_BESIDE)
    return found


def _search_parts(corpus: Corpus, parts: Parts, request: Request, outliner: Outliner) -> Found:
    """Each name gets its definition. The other parts, and names that nothing defines, get their hits."""
    answers, unread, missing, patterns = [], [], [], list(parts.patterns)
    notes: list[str] = []
    for name in parts.names:
        corpus.check_cancelled()
        ranked = shortlist(corpus, name, request.files)
        confirm_definitions(ranked, outliner, surely=_LIKELY_FILES)
        if is_defined(ranked, request, outliner):
            answers.append(_offers(ranked, request, outliner, is_alone=len(parts) == 1))
            unread += ranked.unread
            notes += owner_notes(ranked)
        elif ranked.candidates or ranked.unread:
            patterns.append(_pattern_for(ranked))
        else:
            missing.append(name.text)
    find = regex_finder(corpus)
    usable = usable_patterns(find, patterns)
    missing += [pattern for pattern in patterns if pattern not in usable]
    if usable:
        offers, others = pattern_offers(corpus, find, usable, request, outliner, is_alone=not answers)
        answers.append(offers)
        unread += others
    found = _found(answers, unread, request, outliner)
    nowhere = mask(", ".join(missing)).text[:_MAX_NOTE_CHARS]
    found.notes = [f"[nowhere: {nowhere}]", *notes] if missing else notes
    if request.show in ("lines", "files"):
        found.named = named_files(found.files, request)
    for file in found.files:
        file.blocks = sorted(file.blocks, key=lambda block: block.lines[-1])
    _put_blocks_first(found, request, at_least=0)
    if request.show == "definitions" and not usable:
        _keep_only_blocks(found)
    return found


def _pattern_for(ranked: Shortlist) -> str:
    """A name that is declared is meant whole. Any other may be a part of one."""
    name = ranked.query.symbol
    is_declared = any(each.signals["definition"] for each in ranked.candidates)
    return rf"\b{name}\b" if is_declared and "$" not in name else name.replace("$", r"\$")


def _offers(ranked: Shortlist, request: Request, outliner: Outliner, *, is_alone: bool) -> list[Offer]:
    blocks: dict[str, list[Block]] = {}
    if request.show in ("snippets", "definitions"):
        if ranked.query.symbol:
            blocks = name_blocks(ranked, request, outliner, is_alone=is_alone)
        else:
            best = enumerate(ranked.candidates[: request.files])
            blocks = {each.path: answering_blocks(ranked, rank, request, outliner) for rank, each in best}
    return [
        Offer(each.path, ranked.matches(each), blocks.get(each.path, []), each.weight) for each in ranked.candidates
    ]


def _found(answers: Sequence[list[Offer]], unread: Sequence[str], request: Request, outliner: Outliner) -> Found:
    """Each answer's best file comes first, then each one's second best, and so on."""
    merged: dict[str, Offer] = {}
    for offer in filter(None, chain.from_iterable(zip_longest(*answers))):
        merged[offer.path] = _joined(merged[offer.path], offer) if offer.path in merged else offer
    if request.show in ("lines", "files"):
        matched = (MatchedFile(o.path, len(o.matches.counts), o.matches, weight=o.weight) for o in merged.values())
        files = list_matches(matched, request, outliner)
    else:
        files = [listed_file(each.path, each.matches, _in_order(each.blocks), outliner) for each in merged.values()]
    files += [ListedFile(path, remark="not read") for path in dict.fromkeys(unread) if path not in merged]
    return Found(files, request.files, f"{counted(len(files), 'file')} ranked")


def _joined(first: Offer, second: Offer) -> Offer:
    counts = {**second.matches.counts, **first.matches.counts}
    columns = {**second.matches.columns, **first.matches.columns}
    return Offer(
        first.path, Matches(first.matches.source, counts, columns), [*first.blocks, *second.blocks], first.weight
    )


def _in_order(blocks: Sequence[Block]) -> list[Block]:
    """Definitions and snippets as they came, the best first, and then single lines in the file's order."""
    return sorted(blocks, key=lambda block: block.lines[0] if block.style == "line" else -1)


def _put_blocks_first(found: Found, request: Request, *, at_least: int) -> None:
    """Beside a name's definition and callers, a file that only mentions it is hardly worth its heading."""
    if request.show in ("lines", "files") or not any(file.blocks for file in found.files):
        return
    kept = request.max_files or 0  # these stay in the order of their rank
    found.files[kept:] = sorted(found.files[kept:], key=lambda file: not file.blocks)
    showing = max(rank for rank, file in enumerate(found.files, 1) if file.blocks)
    found.named = request.max_files or max(showing, at_least)


def _keep_only_blocks(found: Found) -> None:
    """Whoever asks for definitions by name did not ask for other mentions, so no token stands for those."""
    others = len(found.files) - found.named
    found.files = [file.without_other_matches() for file in found.files[: found.named]]
    found.label = f"definitions; {counted(others, 'other file')} also matched" if others > 0 else "definitions"
