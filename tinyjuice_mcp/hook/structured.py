"""A host shows a server's structured result as JSON, where plain text is one escaped line: {"result": "..."}."""

import json
from contextlib import suppress


def plain_text(shown: str) -> str:
    with suppress(ValueError, RecursionError):
        match json.loads(shown):
            case dict(members) if len(members) == 1 and isinstance(inner := next(iter(members.values())), str):
                return inner
    return shown
