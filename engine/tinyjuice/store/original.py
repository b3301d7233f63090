"""A stored text that is read a block at a time, so a small range of a huge text is cheap."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

BLOCK_BYTES = 2**16  # part of the store's format


def split_blocks(data: bytes) -> Iterable[bytes]:
    return (data[start : start + BLOCK_BYTES] for start in range(0, len(data), BLOCK_BYTES))


class Original:
    """What `Store.get` returns. A store that keeps plain strings builds one with `Original.of(text)`."""

    def __init__(self, size: int, newlines: Sequence[int], load_block: Callable[[int], bytes]) -> None:
        """`newlines` counts the line ends in each block of the UTF-8 text."""
        self.size = size
        self._newlines_through = list(accumulate(newlines, initial=0))
        self._block = lru_cache(maxsize=4)(load_block)

    @classmethod
    def of(cls, text: str) -> "Original":
        blocks = list(split_blocks(text.encode()))
        return cls(sum(map(len, blocks)), [block.count(b"\n") for block in blocks], blocks.__getitem__)

    @property
    def text(self) -> str:
        return self.read(0, self.size).decode()

    @property
    def line_count(self) -> int:
        line_ends = self._newlines_through[-1]
        return line_ends if self.read(self.size - 1, self.size) in (b"", b"\n") else line_ends + 1

    def read(self, start: int, stop: int) -> bytes:
        start, stop = max(start, 0), min(stop, self.size)
        if start >= stop:
            return b""
        first, last = start // BLOCK_BYTES, (stop - 1) // BLOCK_BYTES
        data = b"".join(map(self._block, range(first, last + 1)))
        return data[start - first * BLOCK_BYTES : stop - first * BLOCK_BYTES]

    def line_end(self, line: int) -> int:
        """The offset just after 1-based `line`: 0 for line 0, and the size for a line past the end."""
        if line <= 0:
            return 0
        if line > self._newlines_through[-1]:
            return self.size
        index = bisect_left(self._newlines_through, line) - 1
        block = self._block(index)
        rest = block.split(b"\n", line - self._newlines_through[index])[-1]
        return index * BLOCK_BYTES + len(block) - len(rest)

    def line_at(self, offset: int) -> int:
        """The 1-based line that holds the byte at `offset`."""
        index = offset // BLOCK_BYTES
        return self._newlines_through[index] + self.read(index * BLOCK_BYTES, offset).count(b"\n") + 1
