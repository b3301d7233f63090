"""The steps of a CI job that count failures and yet pass, as `npm test || true` does."""

from bisect import bisect_right

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.reading import Log


def forgiven_steps(log: Log, failed: list[range]) -> list[range]:
    """The lines of each step whose own totals count a failure, other than the steps that `failed`."""
    telling = log.having(sign.STEP_START | sign.SUMMARY)
    bounds = [*(index for index in telling if log.signs[index] & sign.STEP_START), len(log.lines)]
    steps: list[range] = []
    for index in telling:
        if not _counts_failure(log.signs[index]) or any(index in step for step in (*failed, *steps[-1:])):
            continue
        if after := bisect_right(bounds, index):
            start = max([bounds[after - 1], *(step.stop for step in failed if step.stop <= index)])
            steps.append(range(start, log.last_non_blank(bounds[after]) + 1))
    return steps


def _counts_failure(signs: int) -> bool:
    if signs & sign.TOTALS:
        return bool(signs & (sign.BAD_COUNT | sign.FAILED))
    return signs & (sign.BAD_COUNT | sign.ZERO_COUNT) == sign.BAD_COUNT  # not "3 problems (0 errors, 3 warnings)"
