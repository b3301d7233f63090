"""Get an original back: whole, by range, by pattern or by query."""

import re
from collections.abc import Sequence
from itertools import chain

from tinyjuice import limits
from tinyjuice.errors import InputError, TokenError
from tinyjuice.retrieval.changes import changes_in
from tinyjuice.retrieval.excerpts import by_pattern, by_query
from tinyjuice.retrieval.paging import Page, exact_page, merged, ranges_in, spell_ranges
from tinyjuice.secrets import masking_note
from tinyjuice.store import Store
from tinyjuice.store.original import Original
from tinyjuice.text.source import well_formed
from tinyjuice.text.tokens import count_tokens
from tinyjuice.text.wording import counted, join_lines
from tinyjuice.views.markers import Range

_TOKEN = re.compile(r"[0-9a-f]{16}")
# The note of a page must have room to name the ranges of all the changes that are left.
_TOKENS_PER_CHANGE = 50
_MAX_CHANGES = 100


def retrieve(
    store: Store,
    token: str,
    *,
    lines: str,
    byte_ranges: str,
    pattern: str,
    query: str,
    max_tokens: int | None,
    passage_tokens: int | None = None,
) -> Page:
    """`passage_tokens` stands for `max_tokens` if a query names no file or commit, and so gets the best passages."""
    token = token.strip().lower()
    if not _TOKEN.fullmatch(token):
        raise TokenError.malformed()
    if sum(map(bool, (lines, byte_ranges, pattern, query))) > 1:
        raise InputError("Give at most one of lines, bytes, pattern and query.")
    if max_tokens is not None:
        limits.checked_budget(max_tokens)
    original = store.get(token)

    if pattern:
        page = by_pattern(original.read(0, original.size), well_formed(pattern), max_tokens or limits.PAGE_TOKENS)
    elif query:
        page = _answer(original, token, well_formed(query), max_tokens, passage_tokens or max_tokens)
    else:
        ranges = ranges_in(original, byte_ranges, "bytes") if byte_ranges else ranges_in(original, lines, "lines")
        page = exact_page(original, ranges, max_tokens, lambda rest: _next_call(token, rest))
    return Page(page.text, join_lines(page.note, masking_note(page.text)))


def _answer(original: Original, token: str, query: str, max_tokens: int | None, passage_tokens: int | None) -> Page:
    """The exact lines of a file or a commit that the query names. Otherwise the best passages."""
    text = original.text
    changes = changes_in(text)
    named = changes.named_by(query) if changes else []
    if not named:
        return by_query(text, query, passage_tokens or limits.VIEW_TOKENS, changes)
    count, later = len(named), ""
    if max_tokens and count > (most := min(max_tokens // _TOKENS_PER_CHANGE, _MAX_CHANGES)):
        later = f"[and {counted(count - most, 'more change')} from line {named[most][0].first}; a pattern finds them]"
        count, max_tokens = most, max_tokens - count_tokens(f"\n{later}")
    ranges = merged(chain.from_iterable(named[:count]))
    page = exact_page(original, ranges, max_tokens, lambda rest: _next_call(token, rest), marks_gaps=True)
    return Page(page.text, join_lines(page.note, later))


def _next_call(token: str, rest: Sequence[Range]) -> str:
    unit = rest[0].unit
    call = f'tokenjuice_retrieve(token="{token}", {unit}="{spell_ranges(each for each in rest if each.unit == unit)}")'
    later_lines = spell_ranges(each for each in rest if each.unit != unit)
    return f'{call}, then lines="{later_lines}"' if later_lines else call
