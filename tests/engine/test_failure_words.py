"""Every reader of failure words knows the same labels and levels."""

import pytest

from tinyjuice.compressors.log import signs
from tinyjuice.compressors.log.columns import split_entry
from tinyjuice.compressors.prose.detection import is_prose
from tinyjuice.compressors.transforms import Request
from tinyjuice.conversation.calls import Outcome
from tinyjuice.text.failures import failing
from tinyjuice.text.line_ends import with_line_feeds
from tinyjuice.text.source import Source
from tinyjuice.text.terminal import clean_lines

LABELLED = [f"{label}: the disk is full" for label in ("error", "fatal", "panic", "exception")]
LEVELS = ["ERROR", "SEVERE", "CRITICAL", "FATAL", "PANIC"]
FAILURES = LABELLED + [f"{level} the disk is full" for level in LEVELS]
PROSE = "The committee met on a quiet morning and talked about the garden at some length.\n" * 60


@pytest.mark.parametrize("line", FAILURES)
def test_a_failure_is_one_in_a_log_a_history_and_a_progress_bar(line):
    assert signs.signs_of([line])[0] & signs.ERROR
    assert Outcome(f"starting\n{line}\nbye\n", 1, True).error == line
    bar = "".join(f"\r\x1b[KCopying {done}%" for done in range(20))
    assert f"{line}\n" in with_line_feeds(f"{bar}\r\x1b[K{line}{bar}\n")


@pytest.mark.parametrize("line", LABELLED)
def test_an_error_message_outlives_the_next_frame(line):
    assert clean_lines(f"10%\r{line}\r20%\n") == [f"{line} 20%"]


@pytest.mark.parametrize("level", LEVELS)
def test_a_severe_level_is_a_column(level):
    assert split_entry(f"2025-03-04 09:00:00 {level} the disk is full").level == level


@pytest.mark.parametrize("line", FAILURES)
def test_text_with_a_failure_is_not_prose_unless_a_writer_would_say_it(line):
    assert is_prose(Request(Source(f"{PROSE}{line}\n"))) == line.startswith("CRITICAL")


def test_a_failure_is_placed_in_its_own_text_whatever_the_others_hold():
    assert failing(["İİİİİİİİ", "a\0b\0", "", "error", "fine", "\0 it failed"]) == [3, 5]
