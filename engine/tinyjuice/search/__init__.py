"""Rank files for a query and choose the lines that show why. The host finds and reads the files."""

from tinyjuice.search.corpus import Locate, Matches, WordsFound
from tinyjuice.search.file_names import globs_in, is_only_a_glob, list_files
from tinyjuice.search.listed import Found
from tinyjuice.search.listing import listing_of
from tinyjuice.search.maps import map_files
from tinyjuice.search.parts import parts_of
from tinyjuice.search.request import Request
from tinyjuice.search.searching import search_files
from tinyjuice.search.skipping import Reason, Skipped, link_notes, skipped_notes

__all__ = [
    "Found",
    "Locate",
    "Matches",
    "Reason",
    "Request",
    "Skipped",
    "WordsFound",
    "globs_in",
    "is_only_a_glob",
    "link_notes",
    "list_files",
    "listing_of",
    "map_files",
    "parts_of",
    "search_files",
    "skipped_notes",
]
