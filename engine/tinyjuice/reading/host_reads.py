"""A host's own read of a file, in a session: always remembered, and shortened only with the user's leave."""

import re
from collections.abc import Set
from contextlib import suppress
from dataclasses import replace

from tinyjuice.code.definitions import Parser
from tinyjuice.errors import DeclinedError, StoreError
from tinyjuice.limits import MAX_TOKENS
from tinyjuice.reading.interests import Interests
from tinyjuice.reading.skims import lines_to_skip
from tinyjuice.repeats.marking import Comparison, plain_reader
from tinyjuice.repeats.memory import Memory, fingerprint
from tinyjuice.secrets import mask
from tinyjuice.shell.reads import FileRead, file_owner
from tinyjuice.store import Store
from tinyjuice.text.source import Source
from tinyjuice.views import markers
from tinyjuice.views.budget import MIN_SAVING, Budget
from tinyjuice.views.presenting import Subject, present
from tinyjuice.views.result import Result
from tinyjuice.views.selection import Selection, line_span

_EXACT_LINES = 64  # a read of about 60 lines is made in order to edit them
_GUTTER = re.compile(r"^ *\d+\t")  # as `nl` and `cat -n` write it
_SKIM = "skim"
_NOTE = "[for any part, read those lines of the file; for all of it, make this same read again]"


class HostRead:
    def __init__(self, text: str, read: FileRead, memory: Memory) -> None:
        masked = mask(text)  # even a hash of a secret must not reach the disk
        self._source, self._has_secrets = Source(masked.text), masked.count > 0
        self._read, self._memory = read, memory
        self._code = self._source
        if read.is_numbered:
            self._code = Source("".join(_GUTTER.sub("", line) + "\n" for line in self._source.lines))

    def remember(self) -> None:
        """The agent is shown all of it."""
        shown = self._all_but(frozenset())
        self._remember(shown, self._compared(shown, self._source), were_repeats_marked=False)

    def skimmed(self, interests: Interests, store: Store | None, parser: Parser | None) -> Result | None:
        """None if it is to stay exact. Either way, it remembers what the agent is shown."""
        skimmed_before = fingerprint(_SKIM, self._read.name, self._source.text)
        if not self._memory.take(skimmed_before) and self._may_shorten():
            with suppress(DeclinedError, StoreError):
                result = self._shortened(interests, store, parser)
                self._memory.add([skimmed_before])
                return result
        self.remember()
        return None

    def _may_shorten(self) -> bool:
        """A view would be masked, and a masked line cannot be edited from it."""
        if self._read.first_line is None or markers.whole_view_token(self._source.text):
            return False
        return len(self._source.lines) > _EXACT_LINES and not self._has_secrets

    def _shortened(self, interests: Interests, store: Store | None, parser: Parser | None) -> Result:
        read, text = self._read, self._source.text
        skipped = lines_to_skip(self._code, read, interests, self._memory, parser) if read.is_whole else set()
        shown = self._all_but(skipped)
        comparison = self._compared(shown, self._source)
        if skipped:  # a body that is skipped now may have been shown whole before, and its marker should say so
            comparison.repeats |= self._compared(self._all_but(frozenset()), self._source).repeats
        if not skipped and not comparison.repeats:
            raise DeclinedError("all of it is wanted")
        selection = self._with_file_lines(comparison.without_repeats())
        subject = Subject(text, "code", _SKIM)
        result = present(selection, Budget(MAX_TOKENS), store, subject, instead_of=text, min_saving=MIN_SAVING)
        self._remember(shown, comparison, were_repeats_marked=True)
        return result

    def _all_but(self, skipped: Set[int]) -> Selection:
        spans = [line_span(self._source, index) for index in range(len(self._source.lines)) if index not in skipped]
        return Selection(self._source, spans, label=_SKIM, note=_NOTE)

    def _with_file_lines(self, selection: Selection) -> Selection:
        """A marker's range counts the lines of this read, as a retrieval does. The file's own may differ."""
        first, source, describe = self._read.first_line or 1, self._source, selection.describe_gap
        if first == 1 or describe is None:
            return selection

        def describe_gap(start: int, stop: int) -> str:
            place = f"lines {first + source.line_at(start)}-{first + source.line_at(stop - 1)} of the file"
            return markers.label(f"of this read, {place}", describe(start, stop))

        return replace(selection, describe_gap=describe_gap, label=f"{_SKIM} from line {first} of the file")

    def _remember(self, shown: Selection, comparison: Comparison, *, were_repeats_marked: bool) -> None:
        """Numbered lines are remembered without their numbers too, for a later search or plain read."""
        comparison.remember(were_repeats_marked=were_repeats_marked)
        if self._read.is_numbered:
            unnumbered = self._compared(shown, self._code)
            unnumbered.repeats = comparison.repeats
            unnumbered.remember(were_repeats_marked=were_repeats_marked)

    def _compared(self, shown: Selection, source: Source) -> Comparison:
        read_line = plain_reader(source, file_owner(self._read.path))
        return Comparison(self._memory, shown, read_line, is_whole=self._read.is_whole)
