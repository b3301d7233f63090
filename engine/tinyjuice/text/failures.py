"""The words with which programs report a failure. Each reader builds a stricter or a looser test from them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

ERROR_LABELS = ("error", "fatal", "panic", "exception")  # open a message, as in "error: disk full"
MILD_LEVELS = ("TRACE", "DEBUG", "INFO", "NOTICE", "WARNING", "WARN")
SEVERE_LEVELS = ("ERROR", "SEVERE", "CRITICAL", "FATAL", "PANIC")
_REFUSALS = ("denied", "refused", "timed out")
CAUSES = (*_REFUSALS, "cannot", "can't", "could not", "couldn't", "unable to", "not found", "no such")
_FAILURE_STEMS = (*ERROR_LABELS, *_REFUSALS, "fail", "critical", "crash", "timeout", "traceback", "unhealthy", "killed")


def any_of(*words: str) -> str:
    """A group that matches any one of `words`, in a pattern for `re` or RE2."""
    return f"(?:{'|'.join(words)})"


# A word reports nothing when it is part of a name or a flag (thiserror, error-ex, --timeout) or a key ("errors": []).
FAILURE = re.compile(
    rf"""(?:(?<![a-z/@#-])|(?<=\\n)|(?<=[a-z])(?=[A-Z]))(?i:{any_of(*_FAILURE_STEMS)})"""
    r"""(?!\w{0,40}(?:["']\s?:|[-/@]|\.[a-z]))"""
)


def failing(texts: Sequence[str]) -> list[int]:
    """The indexes of the texts that speak of a failure. Substring search over them all is far faster than a regex."""
    joined = "\0".join(texts)
    folded = joined.replace("\u0130", "I").lower()  # the one letter whose lower case is longer would move the offsets
    hits = []
    for stem in _FAILURE_STEMS:
        at = folded.find(stem)
        while at >= 0:
            if FAILURE.match(joined, at):
                hits.append(at)
            at = folded.find(stem, at + 1)
    ends = list(accumulate(len(text) + 1 for text in texts)) if hits else []
    return sorted({bisect_right(ends, at) for at in hits})
