"""Default budgets, and the limits past which input is refused."""

from tinyjuice.errors import InputError

VIEW_TOKENS = 2_000
WIDE_VIEW_TOKENS = 6_000  # diffs and outlines
PAGE_TOKENS = 8_000
MIN_TOKENS = 200
MAX_TOKENS = 1_000_000
SEARCH_FILES = 8
SEARCH_SNIPPETS = 3  # in each file

MAX_TEXT_BYTES = 64 * 2**20
MAX_NESTING = 200
MAX_PARSE_CHARS = 4 * 2**20  # a tree takes some 40 times the memory of its text
PARSE_SECONDS = 3.0  # of processor time, so that a busy machine gives the same outline
# Each line and each tag costs memory of its own, however short it is.
MAX_LINES = 4_000_000
MAX_HTML_TAGS = 1_000_000


def checked_budget(max_tokens: int) -> int:
    if not MIN_TOKENS <= max_tokens <= MAX_TOKENS:
        raise InputError(f"max_tokens must be from {MIN_TOKENS} to {MAX_TOKENS:,}, not {max_tokens}.")
    return max_tokens
