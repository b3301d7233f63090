"""The heading that opens a thread's post in Markdown: how it is written, and how it is read back."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from tinyjuice.text.wording import counted

Role = Literal["Question", "Answer", "Post", "Comment"]

POST_LEVEL = 2  # under the page's title. A comment is a level deeper than what it is on.

_OPENING = re.compile(
    r"(?P<role>Question|Answer|Post|Comment)(?: by (?P<author>[^()]+?))?"  # Answer by dev-a
    r"(?: \((?P<date>\d{4}-\d\d-\d\d)?(?:, )?"  # (2024-05-03,
    r"(?:(?P<votes>-?[\d,]{1,15}) votes?)?(?:, )?(?P<accepted>accepted)?\))?"  # 12 votes, accepted)
)


@dataclass(frozen=True, slots=True)
class Opening:
    role: Role
    author: str = ""
    date: str = ""
    votes: int = 0
    is_accepted: bool = False

    def __str__(self) -> str:
        author = " ".join(re.sub(r"[()]", " ", self.author).split())
        votes = counted(self.votes, "vote") if self.votes else ""
        facts = ", ".join(filter(None, [self.date, votes, "accepted" if self.is_accepted else ""]))
        return " ".join(filter(None, [self.role, author and f"by {author}", facts and f"({facts})"]))


def read_opening(title: str) -> Opening | None:
    found = _OPENING.fullmatch(title)
    if found is None:
        return None
    votes = int((found["votes"] or "").replace(",", "").removesuffix("-") or 0)
    return Opening(
        cast(Role, found["role"]), found["author"] or "", found["date"] or "", votes, bool(found["accepted"])
    )
