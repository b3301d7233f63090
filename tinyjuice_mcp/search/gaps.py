"""The notes that say what a result does not cover. Some need a further look at the files, so only a miss gets those."""

import os

from tinyjuice.code import language_for
from tinyjuice.search import Reason, skipped_notes
from tinyjuice_mcp.search.areas import Tree
from tinyjuice_mcp.search.matching import scan

_OUT_OF_TIME = "[the search ran out of time, so results and counts are incomplete; narrow it with path or include]"
_UNREADABLE = "[some files or folders could not be read]"
_NOT_UTF8 = (
    r"(?-u)[\xC0-\xFF](?:[^\x80-\xBF]|$)"  # a first byte with none to follow it: "é" in Latin-1
    r"|(?:^|[\x00-\x7F])[\x80-\xBF]"  # a later byte with no first one: "°"
)
_ANYTHING_RARE = r"(?-u)\xFF\xFE\xFD"
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".log", ".ini", ".reg", ".ps1", ".xml", ".sql")


def find_textless(tree: Tree, *, is_miss: bool, is_regex: bool, is_ascii: bool) -> None:
    """Records the files that ripgrep passed over as binary, and those whose encoding may have hidden a match."""
    # A regex cannot see into an older encoding at all. Other searches try the common ones.
    encoding_matters = (is_miss or not is_ascii) if is_regex else (is_miss and not is_ascii)
    if not is_miss and not encoding_matters:
        return
    pattern = _NOT_UTF8 if encoding_matters else _ANYTHING_RARE
    # ripgrep gives a count, even of 0, for each file that it takes for text and can read.
    counts = dict(scan(tree, ["--count", "--include-zero", "--max-count=1"], [pattern]))
    if encoding_matters:
        reason = Reason.NOT_UTF8 if is_regex else Reason.MAYBE_RARE_ENCODING
        tree.skipped[reason].update(path for path, count in counts.items() if int(count))
    if is_miss and not tree.watch.timed_out:
        for path in tree.files.keys() - counts.keys() - tree.skipped[Reason.BINARY_MATCH]:
            if os.access(tree.base / path, os.R_OK):
                is_named_as_text = path.lower().endswith(_TEXT_SUFFIXES) or language_for(path)
                tree.skipped[Reason.NUL_IN_TEXT if is_named_as_text else Reason.BINARY].add(path)


def gap_notes(tree: Tree, max_tokens: int, *, with_routine: bool) -> list[str]:
    notes = [_OUT_OF_TIME] if tree.watch.timed_out else []
    if tree.watch.unreadable:
        tree.skipped[Reason.UNREADABLE].update(path for path in tree.files if not os.access(tree.base / path, os.R_OK))
        if not tree.skipped[Reason.UNREADABLE]:  # a lock on Windows, or a file that has just gone
            notes.append(_UNREADABLE)
    return notes + skipped_notes(tree.skipped, max_tokens, with_routine=with_routine)
