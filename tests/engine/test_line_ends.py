from itertools import cycle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tinyjuice import Engine, MemoryStore
from tinyjuice.text.line_ends import with_line_feeds

SAMPLES = sorted((Path(__file__).parents[2] / "fixtures" / "samples").glob("*/*"))
LOGS = {
    "one wording": "INFO processed item {n}",
    "no level": "processed item {n}",
    "percentages": "2025-03-04 09:00:00 load {n}% of 20 MB",
    "tests": "tests/test_a.py::test_total[{n}] PASSED [ {n}%]",
    "steps": "[{n}/400] Building part_{n}.o",
    "steps of one wording": "Step {n}/400 : RUN make",
    "percentages with no stamp": "upload {n}% done",
    "sizes": '10.0.0.{n} - - "GET /a" 200 12 KB',
}
BARS = {
    "percent": "{n}%",
    "count": "fetched {n} of 400 files",
    "blocks": " {n}%|███▌      | {n}/400 [00:01<00:02, 31.2it/s]",
    "measure": "epoch {n}/400 error: 0.{n}",
    "tally": "{n}/400 tests, 3 failed",
    "erased": "\x1b[2Kreading file_{n}.c",
    "size": "Receiving objects: 12% ({n}/400), 1.{n} MiB | 2.00 MiB/s",
}


def log_of(wording):
    lines = [wording.format(n=n) + "\n" for n in range(400)]
    lines[200] = "ERROR no rate for EUR\n"
    return "".join(lines)


def ended_with(text, endings):
    return "".join(line + ending for line, ending in zip(text.split("\n")[:-1], cycle(endings)))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_every_kind_reads_as_with_line_feeds(engine, path):
    text = path.read_text("utf-8")
    options = {"max_tokens": 400, "arguments": {"path": path.name}}
    clean, saved = (engine.compact(each, **options) for each in (text, text.replace("\n", "\r")))
    assert saved.text == (clean.text if clean.report.compressor else text.replace("\n", "\r"))


@pytest.mark.parametrize("name", LOGS)
def test_a_log_keeps_its_error_and_its_ranges(engine, name):
    text = log_of(LOGS[name])
    result = engine.compact(text.replace("\n", "\r"), max_tokens=300)
    assert result.text == engine.compact(text, max_tokens=300).text and "\nERROR no rate for EUR\n" in result.text
    assert engine.retrieve(result.token, lines="201").text == "ERROR no rate for EUR\n"


@pytest.mark.parametrize("endings", [["\r", "\n"], ["\r\n", "\r", "\n"], ["\r"] * 90 + ["\n"]])
@pytest.mark.parametrize("name", ["one wording", "percentages", "tests"])
def test_mixed_line_ends_all_count(name, endings):
    text = log_of(LOGS[name])
    assert with_line_feeds(ended_with(text, endings)).replace("\r\n", "\n") == text


@pytest.mark.parametrize("layout", ["{}\n", "\r{}", "start\n{}\ndone\n", "start\r\n\r{}\r\ndone\r\n"])
@pytest.mark.parametrize("name", BARS)
def test_a_progress_bar_stays_one_line(name, layout):
    text = layout.format("\r".join(BARS[name].format(n=n) for n in range(400)))
    assert with_line_feeds(text) == text


@pytest.mark.parametrize("frame", ["Downloading: {n}%", BARS["blocks"], BARS["erased"]])
def test_a_drawn_bar_that_was_cut_off_stays_one_line(frame):
    text = "".join(frame.format(n=n) + "\r" for n in range(100))
    assert "\n" not in with_line_feeds(text)[:-1]


def test_a_line_with_a_percentage_is_not_overwritten_by_another():
    assert with_line_feeds("Sales\nup 5% in May\rdown since\n") == "Sales\nup 5% in May\ndown since\n"


def test_a_short_bar_may_add_words_to_its_last_frame():
    text = "Cloning\nReceiving objects: 99% (78/79)\rReceiving objects: 100% (79/79), 2.74 MiB, done.\n"
    assert with_line_feeds(text) == text


def test_a_bar_among_lines_that_end_with_returns_keeps_its_last_frame():
    assert with_line_feeds("start\r10%\r50%\r100%\rdone\r") == "start\n10%\r50%\r100%\ndone\n"


def test_an_error_that_a_bar_overwrote_is_shown(engine):
    frames = [f"\rfetched {n} of 900 files" for n in range(901)]
    frames[300] = "\rerror: disk full"
    view = engine.compact("start\n" + "".join(frames) + "\n", max_tokens=300).text
    assert "\nerror: disk full\nfetched 900 of 900 files\n" in view and view.count("fetched") == 2


@pytest.mark.parametrize("wording", ["processed item {n}", "Step {n}/400", "[{n}%] ====>"])
@pytest.mark.parametrize(
    "message", ["Segmentation fault", "npm ERR! code 1", "error[E0308]: no type", "it failed at 5%"]
)
def test_one_message_among_many_frames_is_a_line(wording, message):
    frames = [wording.format(n=n) for n in range(400)]
    frames[200] = message
    assert f"\n{message}\n" in with_line_feeds("start\n" + "\r".join(frames) + "\n")


def test_a_diff_keeps_the_returns_of_its_file():
    diff = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-one\rtwo\r\n+one\rthree\r\n"
    assert with_line_feeds(diff) == diff


def test_a_listing_with_some_crlf_counts_the_same_files(engine):
    text = next(path for path in SAMPLES if path.name == "find.txt").read_text("utf-8")
    clean, mixed = (engine.compact(each, max_tokens=400) for each in (text, ended_with(text, ["\r\n", "\n"])))
    assert "262 files as a tree" in clean.text and "262 files as a tree" in mixed.text


def test_each_stream_is_read_by_itself(engine):
    text = log_of(LOGS["steps of one wording"])
    result = engine.compact(text.replace("\n", "\r"), stderr="bad\n", max_tokens=300)
    assert "stderr from line 401" in result.text and engine.retrieve(result.token).text.startswith(text.rstrip())


def test_text_that_was_stored_with_returns_retrieves_as_it_is():
    store = MemoryStore()
    assert Engine(store).retrieve(store.put("a\rb\nc").token, lines="1").text == "a\rb\n"


@given(st.lists(st.sampled_from(["\r", "\n", "a ", "5%", "\x1b[K", "error: x", " " * 16])).map("".join))
def test_only_returns_change(text):
    assert all(old == new or (old, new) == ("\r", "\n") for old, new in zip(text, with_line_feeds(text), strict=True))
