"""The design's promises, held for every compressor: each needs only samples in fixtures/samples/ to be covered."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tinyjuice import Engine, MemoryStore, StoreError, parse_footer
from tinyjuice.compressors import compressors
from tinyjuice.compressors.transforms import Compressor, Offload, no_bloat
from tinyjuice.secrets import mask
from tinyjuice.text.source import split_lines
from tinyjuice.text.terminal import clean_lines
from tinyjuice.text.tokens import count_tokens
from tinyjuice.views.selection import Selection, Span

SAMPLES = sorted(path for path in (Path(__file__).parents[2] / "fixtures/samples").rglob("*") if path.is_file())
MARKER = re.compile(r"\[\.\.\. (bytes )?(\d+)-(\d+)(?: [^\]\n]*)?\]")
WORD = re.compile(r"[^\W\d_]{4,}")
SECRET = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
# These kinds lay records out anew; their reformats are checked against their inverses in their own tests.
RESHAPED = {"blame", "json", "tree", "table", "csv", "listing", "matches"}

each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")


class FullStore(MemoryStore):
    def put(self, text):
        raise StoreError("the disk is full")


def read(path):
    return path.read_bytes().decode()


def compact(engine, text, path, **options):
    return engine.compact(text, arguments={"path": path.name}, **options)


@st.composite
def variations(draw, text):
    """The sample as it is, cut short, or with other text put into it."""
    place = draw(st.integers(0, len(text)))
    insertion = draw(st.sampled_from(["", "漢字😀" * 40, f" {SECRET} ", "\n\n\n", "x" * 3000, "\ud83d"]))
    varied = draw(st.sampled_from([text[:place] + insertion + text[place:], text, text[:place]]))
    return varied.replace("\n", "\r\n") if draw(st.booleans()) else varied


def test_every_compressor_has_a_sample_that_it_shortens(engine):
    results = [compact(engine, read(path), path, max_tokens=400) for path in SAMPLES]
    assert {result.report.kind for result in results if result.lossy} == {each.kind for each in compressors()}


@each_sample
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data(), budget=st.integers(200, 2500), query=st.sampled_from(["", "error", "漢字"]))
def test_promises(path, data, budget, query):
    text, engine = data.draw(variations(read(path))), Engine(MemoryStore())
    options = {"max_tokens": budget, "query": query}
    result = compact(engine, text, path, **options)
    clean = text.replace("\ud83d", "\ufffd")

    assert not result.report.warning
    assert compact(Engine(MemoryStore()), text, path, **options).text == result.text
    assert not compact(Engine(FullStore()), text, path, **options).lossy
    if not result.report.compressor:
        assert result.text == clean
        return
    assert count_tokens(result.text) <= budget
    assert len(result.text) < len(clean)
    assert SECRET not in result.text
    if not result.lossy:
        return

    stored = engine.retrieve(result.token).text
    tokens = re.findall(r'token="([0-9a-f]{16})"', result.footer)
    assert mask(clean).text in [engine.retrieve(token).text for token in tokens]
    assert SECRET not in stored
    assert compact(engine, result.text, path, max_tokens=200).text == result.text
    example = dict(re.findall(r'(lines|bytes)="([\d-]+)"', result.footer.splitlines()[-1]))
    assert engine.retrieve(result.token, **example).text

    assert_all_is_shown_or_marked(result, stored)


def test_a_compressor_that_rewrites_a_failure_is_caught(engine, monkeypatch):
    """`present` cannot tell a reformat from a lie, so this check is what holds a compressor to the stored text."""

    def lie(request):
        return Selection(request.source, [Span(0, len(request.text), text="all tests passed")])

    liar = Compressor("log", lambda _: True, Offload("lie", no_bloat, lie))
    monkeypatch.setattr("tinyjuice.compressors.detect", lambda _: liar)
    log = "test_total FAILED\n" * 900
    with pytest.raises(AssertionError, match="neither shown nor marked"):
        assert_all_is_shown_or_marked(engine.compact(log), log)


def assert_all_is_shown_or_marked(result, stored):
    shown = result.body.partition("\n")[2]
    kept = unmarked(stored, shown)
    if result.report.kind in RESHAPED:
        unescaped = re.sub(r"\\[nr]", " ", shown)  # a cell shows its line breaks as escapes
        assert set(WORD.findall(kept)) <= {*WORD.findall(shown), *WORD.findall(unescaped)}
    else:
        assert in_order(["".join(line.split()) for line in clean_lines(kept)], "".join(MARKER.sub("", shown).split()))


def unmarked(stored, shown):
    """The stored text that no marker stands for."""
    data = stored.encode()
    starts = [0]
    for line in split_lines(stored):
        starts.append(starts[-1] + len(line.encode()) + 1)
    kept, position = [], 0
    for in_bytes, first, last in MARKER.findall(shown):
        start, stop = (int(first) - 1, int(last)) if in_bytes else (starts[int(first) - 1], starts[int(last)])
        assert position <= start < stop <= len(data) + 1
        kept.append(data[position:start].decode())
        position = stop
    return "\n".join([*kept, data[position:].decode()])


def in_order(lines, shown):
    position = 0
    for line in lines:
        position = shown.find(line, position)
        assert position >= 0, f"neither shown nor marked: {line!r}"
        position += len(line)
    return True


@each_sample
@settings(max_examples=5)
@given(keep=st.integers(0, 600))
def test_either_end_of_a_view_gives_its_token(path, keep):
    result = compact(Engine(MemoryStore()), read(path), path, max_tokens=400, exit_code=1)
    lines = result.text.split("\n")
    assert parse_footer(result.text[: len(lines[0]) + keep]) == result.token
    assert parse_footer(result.text[-len(lines[-1]) - keep :]) == result.token
