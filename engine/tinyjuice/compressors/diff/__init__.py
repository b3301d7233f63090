"""Diffs: every file is named with its counts, and changed lines are the last thing to go."""

from tinyjuice.compressors.diff.parse import read_diff
from tinyjuice.compressors.diff.select import bloat, select
from tinyjuice.compressors.transforms import Compressor, Offload

COMPRESSOR = Compressor(
    "diff", lambda request: request.shared(read_diff) is not None, Offload("diff-changes", bloat, select), wide=True
)
