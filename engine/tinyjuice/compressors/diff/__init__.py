"""Diffs: every file is named with its counts, and changed lines are the last thing to go."""

from tinyjuice.compressors.diff.parse import read_diff
from tinyjuice.compressors.diff.select import bloat, select
from tinyjuice.compressors.transforms import Compressor, Offload, parses

COMPRESSOR = Compressor("diff", parses(read_diff), Offload("diff-changes", bloat, select), wide=True)
