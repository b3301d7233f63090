"""The lossless reformat and its inverse."""

from pathlib import Path

import pytest
from hypothesis import event, given
from hypothesis import strategies as st

from tests.engine.compressors.inverses import unfold
from tinyjuice import Engine, MemoryStore
from tinyjuice.compressors.log.templates import fold
from tinyjuice.errors import DeclinedError

SAMPLE = (Path(__file__).parents[3] / "fixtures/samples/log/service.log").read_text("utf-8")
VALUES = st.text("019aZ_./:-é٣ ", max_size=8)
WORDINGS = st.lists(st.sampled_from(["", " ", "=", "<*>", "<", "*>", "§1", "\r", "\t", " was served from the cache "]))


@st.composite
def logs(draw):
    """Lines that share a few wordings, with repeats."""
    wordings = draw(st.lists(WORDINGS, min_size=1, max_size=3))
    lines = []
    for wording in draw(st.lists(st.sampled_from(wordings), min_size=8, max_size=25)):
        line = "the nightly job has " + "".join(f"{part} 1{draw(VALUES).strip()} " for part in wording[:4])
        lines += draw(st.sampled_from([[line], [line], [line] * 5, [line, ""], [line, draw(VALUES)]]))
    return lines


@given(lines=logs(), verbatim=st.sets(st.integers(0, 30), max_size=5))
def test_the_inverse_gives_the_text_back(lines, verbatim):
    folded = fold(lines, verbatim)
    event(f"has a template: {'§1=' in folded}")
    assert unfold(folded) == "\n".join(lines)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(("store", "profile"), [(None, "full"), (MemoryStore(), "light")])
def test_it_needs_no_store_and_runs_under_light(store, profile, ending):
    text = SAMPLE.replace("\n", ending)
    result = Engine(store).compact(text, profile=profile)
    assert not result.lossy and result.token is None and result.report.tokens_out < result.report.tokens_in * 0.6
    assert unfold(result.text) == text


def test_a_failure_keeps_its_own_words():
    findings = "".join(f"src/cart.c:{n}:9: error: ‘fee’ was not declared in this scope\n" for n in range(9))
    view = Engine().compact(SAMPLE + findings).text
    assert "§1=" in view and view.endswith(findings) and "ERROR [worker-2] shop.orders: Could not save order" in view


def test_a_repeated_line_is_counted():
    assert Engine().compact("waiting\n" * 5000).text.endswith("\n\nwaiting\n§+4999\n")


def test_text_that_holds_the_mark_is_refused_so_nothing_is_folded_twice():
    folded = fold(SAMPLE.split("\n"), set())
    with pytest.raises(DeclinedError):
        fold(folded.split("\n"), set())
    assert Engine().compact(folded).text == folded
