"""Diffs: every commit and file is named, and changed logic is the last thing to go."""

from tinyjuice.compressors.diff.parse import read_diff
from tinyjuice.compressors.diff.repeats import line_reader
from tinyjuice.compressors.diff.select import bloat, select
from tinyjuice.compressors.transforms import Compressor, Offload, Repeats, parses

COMPRESSOR = Compressor(
    "diff",
    parses(read_diff),
    Offload("diff-changes", bloat, select),
    wide=True,
    repeats=Repeats(line_reader),
)
