"""Get an original back: whole, by range, by pattern or by query."""

import re
from collections.abc import Sequence

from tinyjuice import limits
from tinyjuice.errors import InputError, TokenError
from tinyjuice.retrieval.excerpts import by_pattern, by_query
from tinyjuice.retrieval.paging import Page, exact_page, ranges_in, spell_ranges
from tinyjuice.secrets import masking_note
from tinyjuice.store import Store
from tinyjuice.text.source import well_formed
from tinyjuice.text.wording import join_lines
from tinyjuice.views.markers import Range

_TOKEN = re.compile(r"[0-9a-f]{16}")


def retrieve(
    store: Store, token: str, *, lines: str, byte_ranges: str, pattern: str, query: str, max_tokens: int | None
) -> Page:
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
        page = by_query(original.text, well_formed(query), max_tokens or limits.VIEW_TOKENS)
    else:
        ranges = ranges_in(original, byte_ranges, "bytes") if byte_ranges else ranges_in(original, lines, "lines")
        page = exact_page(original, ranges, max_tokens, lambda rest: _next_call(token, rest))
    return Page(page.text, join_lines(page.note, masking_note(page.text)))


def _next_call(token: str, rest: Sequence[Range]) -> str:
    unit = rest[0].unit
    call = f'tokenjuice_retrieve(token="{token}", {unit}="{spell_ranges(each for each in rest if each.unit == unit)}")'
    later_lines = spell_ranges(each for each in rest if each.unit != unit)
    return f'{call}, then lines="{later_lines}"' if later_lines else call
