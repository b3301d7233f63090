"""Get an original back: whole, by range, by pattern or by query."""

import re

from tinyjuice import limits
from tinyjuice.errors import InputError, TokenError
from tinyjuice.markers import Range
from tinyjuice.masking import masking_note
from tinyjuice.paging import Page, exact_page, parse_ranges
from tinyjuice.store import Store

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

    def next_call(rest: list[Range]) -> str:
        unit = rest[0].unit
        ranges = ",".join(str(each) for each in rest if each.unit == unit)
        later = ",".join(str(each) for each in rest if each.unit != unit)
        return f'tokenjuice_retrieve(token="{token}", {unit}="{ranges}")' + (later and f', then lines="{later}"')

    ranges = parse_ranges(lines, "lines") if lines else parse_ranges(byte_ranges, "bytes") if byte_ranges else []
    page = exact_page(original, ranges, max_tokens, next_call)
    return Page(page.text, "\n".join(filter(None, [page.note, masking_note(page.text)])))
