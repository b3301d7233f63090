"""What a compressor is: a way to recognise one kind of content, and its transforms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from tinyjuice.limits import VIEW_TOKENS
from tinyjuice.repeats.marking import LineReader, plain_reader
from tinyjuice.shell.policy import Decision
from tinyjuice.shell.rule import Rule
from tinyjuice.text.source import Source
from tinyjuice.views import markers
from tinyjuice.views.budget import Budget
from tinyjuice.views.selection import Selection, each_line

if TYPE_CHECKING:
    from tinyjuice.code.definitions import Parser

T = TypeVar("T")

_NO_COMMAND = Decision(True)

ProseModel = Callable[[str, str, int], str]
"""Takes the text, the query and a token budget, and returns shorter text."""


@dataclass(slots=True)
class Request:
    """The masked text to compact, and what is known about where it came from."""

    source: Source
    max_tokens: int = VIEW_TOKENS
    query: str = ""
    command: str = ""
    argv: tuple[str, ...] = ()
    """The command proper, past any leading cd, assignments and launchers."""
    chain: Decision = _NO_COMMAND
    """What the whole command line says of its output."""
    is_sized_by_content: bool = False
    """The caller set no budget, so `max_tokens` is only a ceiling."""
    rule: Rule | None = None
    exit_code: int | None = None
    stderr_start: int | None = None
    """The offset at which stderr follows stdout."""
    tool: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    path: str = ""
    call_name: str = ""
    """By which a session knows a rerun."""
    ignore_whitespace: bool = False
    prose_model: ProseModel | None = None
    parser: "Parser | None" = None
    _shared: dict[Callable[..., object], object] = field(default_factory=dict, init=False)

    @property
    def text(self) -> str:
        return self.source.text

    @property
    def budget(self) -> Budget:
        return Budget(self.max_tokens)

    @property
    def has_succeeded(self) -> bool:
        """An exit code of 0 that a filter or `|| true` gave says nothing."""
        return self.exit_code == 0 and not self.chain.piped

    @property
    def label(self) -> str:
        """What a view's first line says of the command: "exit 1, stderr from line 40"."""
        facts = []
        if self.exit_code is not None:
            facts.append(f"exit {self.exit_code}")
        if self.stderr_start is not None:
            lines_before = self.text.count("\n", 0, self.stderr_start)
            facts.append(f"stderr from line {lines_before + 1}")
        return markers.label(*facts)

    def with_text(self, text: str) -> "Request":
        """The same request over masked or extracted text. Masking keeps line numbers, which places stderr anew."""
        source, stderr_start = Source(text), self.stderr_start
        if stderr_start is not None:
            line = self.text.count("\n", 0, stderr_start)
            stderr_start = source.starts[min(line, len(source.lines))]
        return replace(self, source=source, stderr_start=stderr_start)

    def shared(self, analyse: Callable[["Request"], T]) -> T:
        """`analyse(self)`, worked out once for detection and every transform."""
        if analyse not in self._shared:
            self._shared[analyse] = analyse(self)
        return cast(T, self._shared[analyse])

    def parsed(self, read: Callable[["Request"], T | None]) -> T:
        """What `read` made of the text, for the transforms of a kind that was detected by `parses(read)`."""
        found = self.shared(read)
        assert found is not None
        return found


@dataclass(frozen=True, slots=True)
class Reformat:
    """A change of layout that loses nothing, which a test shows by reading it back. `apply` may raise DeclinedError."""

    name: str
    bloat: Callable[[Request], float]
    """A cheap guess at the share of the text that `apply` would save."""
    apply: Callable[[Request], str]
    could_fit: Callable[[Request], bool] = lambda _: True
    """False if it is plain, at less cost than `bloat`, that the result would be over the budget."""


@dataclass(frozen=True, slots=True)
class Offload:
    """A choice of what to keep. It runs on text that is over budget or mostly bloat, and may raise DeclinedError."""

    name: str
    bloat: Callable[[Request], float]
    """A cheap guess at the share of the text that is not worth showing even when there is room."""
    select: Callable[[Request], Selection]


@dataclass(frozen=True, slots=True)
class Extraction:
    """Readable text drawn from markup. Ranges address it, and the source stays retrievable under its own token."""

    name: str
    extract: Callable[[Request], str]


@dataclass(frozen=True, slots=True)
class Repeats:
    """How a session compares a kind's lines with those that it has shown."""

    reader: Callable[[Request], LineReader] = lambda request: plain_reader(request.source)
    whole: Callable[[Request], Selection] = lambda request: each_line(request.source)
    """All of the text, in spans that can be left out."""
    is_excerpt: bool = False
    """It quotes parts of files, so where it ends says nothing of them."""


@dataclass(frozen=True, slots=True)
class Compressor:
    kind: str
    detect: Callable[[Request], bool]
    """Runs on all text that earlier kinds refused, so it looks at a sample before it parses anything."""
    offload: Offload
    reformat: Reformat | None = None
    extraction: Extraction | None = None
    wide: bool = False
    """Takes the larger default budget."""
    worth: Callable[[Request], float] = lambda _: 1.0
    """The share of the default budget that this text deserves. Raises DeclinedError to leave the text alone."""
    repeats: Repeats = field(default_factory=Repeats)


def parses(read: Callable[[Request], object]) -> Callable[[Request], bool]:
    """Detection by a reader that gives None for text of any other kind."""
    return lambda request: request.shared(read) is not None


def no_bloat(_: Request) -> float:
    return 0.0
