"""What any room may need to know of text: its lines, tokens, words and markup, and what a path or a word signals."""

from tinyjuice.text import json_text, jsonc
from tinyjuice.text.paths import is_bulk_folder
from tinyjuice.text.patterns import accent_forms, with_either_accents
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.tokens import count_tokens
from tinyjuice.text.wording import counted, describe_problems, join_lines

__all__ = [
    "Source",
    "accent_forms",
    "count_tokens",
    "counted",
    "describe_problems",
    "is_bulk_folder",
    "join_lines",
    "json_text",
    "jsonc",
    "well_formed",
    "with_either_accents",
]
