"""What an agent's work is about, and how strongly that points to each definition of a file."""

import re
from collections import Counter, deque
from collections.abc import Sequence
from typing import Literal

from tinyjuice.text.ranking import relevance

Role = Literal["user", "agent"]

_TASK_NOTES = 4
_RECENT_NOTES = 8
_NOTE_CHARS = 20_000  # room for a plan, which names the functions that it will change
_NAME = re.compile(r"[A-Za-z_]\w{2,}")
_NOT_PROSE = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]")  # load_cart, loadCart, HTTPCart
_AS_CODE = re.compile(  # a plain word is taken for a name only where it is written as one
    r"(?:[`.]|\b(?:def|func|fn|function|class) )([A-Za-z]\w+)"  # `load, cart.load, def load
    r"|\b([A-Za-z]\w+)[(`]"  # load(
)


class Interests:
    """The user's last messages, and the agent's last words, searches and edits. They are never stored."""

    def __init__(self) -> None:
        self._task: deque[str] = deque(maxlen=_TASK_NOTES)
        self._recent: deque[str] = deque(maxlen=_RECENT_NOTES)

    def add(self, text: str, role: Role) -> None:
        if text.strip():
            (self._task if role == "user" else self._recent).append(text[:_NOTE_CHARS])

    def forget_recent(self) -> None:
        """The task outlives a compaction of the context."""
        self._recent.clear()

    def names(self) -> set[str]:
        """The names in code that were mentioned."""
        text = "\n".join([*self._task, *self._recent])
        as_code = {before or after for before, after in _AS_CODE.findall(text)}
        return as_code | {name for name in _NAME.findall(text) if _NOT_PROSE.search(name)}

    def scores(self, texts: Sequence[str]) -> list[float]:
        """From 0 to 3: for using mentioned names that few other texts use, for the task, and for the last words."""
        mentioned = self.names()
        used = [mentioned.intersection(_NAME.findall(text)) for text in texts]
        users = Counter(name for names in used for name in names)
        by_names = [min(sum(1 / users[name] for name in sorted(names)), 1.0) for names in used]
        by_task, by_recent = (_shares(relevance(" ".join(notes), texts)) for notes in (self._task, self._recent))
        return list(map(sum, zip(by_names, by_task, by_recent, strict=True)))


def _shares(scores: list[float]) -> list[float]:
    best = max(scores, default=0)
    return [score / best if best else 0.0 for score in scores]
