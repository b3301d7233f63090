"""Diffs: every file is named with its counts, and changed lines are the last thing to go."""

from tinyjuice.compressors.diff.gaps import read_with_noise
from tinyjuice.compressors.diff.repeats import line_reader
from tinyjuice.compressors.diff.select import bloat, select
from tinyjuice.compressors.transforms import Compressor, Offload, Repeats, parses

COMPRESSOR = Compressor(
    "diff",
    parses(read_with_noise),
    Offload("diff-changes", bloat, select),
    wide=True,
    repeats=Repeats(line_reader),
)
