"""Rank files for a query and choose the lines that show why. The host finds and reads the files."""

from tinyjuice.search.corpus import Locate, Matches, WordsFound
from tinyjuice.search.maps import map_files
from tinyjuice.search.searching import search_files
from tinyjuice.search.skipping import Reason, Skipped, link_notes, skipped_notes
from tinyjuice.search.snippets import Limits

__all__ = [
    "Limits",
    "Locate",
    "Matches",
    "Reason",
    "Skipped",
    "WordsFound",
    "link_notes",
    "map_files",
    "search_files",
    "skipped_notes",
]
