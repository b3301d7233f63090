"""The lines of a failure's text that say what went wrong, and where."""

from itertools import islice, takewhile

from tinyjuice.compressors.log import signs
from tinyjuice.compressors.tree.nodes import Node

_MESSAGE_LINES = 6  # at either end
_MAX_LINES = 400


def telling_lines(failure: Node) -> list[Node]:
    """The best first. A message comes before the frames or after them, and a library's frame is seldom the place."""
    lines = failure.children
    if len(lines) > _MAX_LINES:
        lines = lines[: _MAX_LINES // 2] + lines[-_MAX_LINES // 2 :]
    found = dict(zip(lines, signs.signs_of([f"  {line.value}" for line in lines]), strict=True))

    def message(ordered: list[Node]) -> list[Node]:
        return list(islice(takewhile(lambda line: not found[line] & signs.FRAME, ordered), _MESSAGE_LINES))

    frames = [line for line in lines if found[line] & signs.FRAME]
    own = [line for line in frames if found[line] & (signs.LOCATION | signs.LIBRARY) == signs.LOCATION] or frames[:1]
    # pytest has no frames: it quotes the test from its top, down to the line that failed.
    is_quoted = any(line.value.startswith("E  ") for line in lines)
    opening = [] if is_quoted else message(lines)
    return list(dict.fromkeys([*opening, *own[:1], *message(lines[::-1]), *own[-1:]]))
