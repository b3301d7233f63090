import re

import pytest

from tests.host.pdf_files import at, pdf
from tinyjuice import parse_footer
from tinyjuice.text import count_tokens
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.tools.dispatch import call_tool

SECRET = "ghp_" + "aB3dE6gH9" * 4


def chapter(number):
    extra = [f"Rotate the signing certificate with {SECRET}"] * (number == 7)
    lines = [*(f"Note {number}.{n}: the worker takes a job from its queue." for n in range(20)), *extra]
    return [
        at(740, f"{number} Topic {chr(64 + number) * 3}", size=16),
        *(at(700 - 12 * n, x) for n, x in enumerate(lines)),
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One file for all, since its text is kept and each extraction starts a process."""
    folder = tmp_path_factory.mktemp("pdfs")
    (folder / "manual").write_bytes(pdf(*map(chapter, range(1, 13))))
    return folder


@pytest.fixture
def call(folder):
    runtime = Runtime({"root": [str(folder)], "store": "memory"})
    return lambda tool="file_read", **arguments: call_tool(runtime, runtime.context(), tool, arguments)


@pytest.mark.parametrize("max_tokens", [300, 1000])
def test_a_long_one_fits_and_its_gap_lists_titles(call, max_tokens):
    view = call(path="manual", max_tokens=max_tokens).all_text
    assert count_tokens(view) <= max_tokens
    line, title = re.search(r"\[\.\.\. .*?(\d+) (# \d+ Topic \w+)", view).groups()
    assert call(path=f"manual:{line}").text == title + "\n"


def test_a_query_gives_the_passage_masked_with_its_page(call):
    view = call(path="manual", query="rotate certificates").text
    assert "# 7 Topic GGG" in view and "certificate with [REDACTED:" in view and "[PDF page 7 of 12]" in view
    assert SECRET not in call("tokenjuice_retrieve", token=parse_footer(view)).text + call(path="manual").text


@pytest.mark.parametrize("part", ["page=3", "3", "Topic CCC", "3-topic-ccc"])
def test_a_page_or_a_section_is_read_by_name(call, part):
    reply = call(path=f"manual#{part}")
    assert set(re.findall(r"Note (\d+)", reply.text)) == {"3"} and reply.text.count("Note") == 20
    assert "PDF page 3 of 12" in reply.note


def test_pages_that_are_cut_short_are_not_said_to_be_shown(call):
    cut = call(path="manual#page=3-5", max_tokens=300)
    assert "[the start of PDF pages 3-5 of 12]" in cut.note and count_tokens(cut.all_text) <= 320
    rest = call(path="manual", lines=re.search(r'lines="(.*?)"', cut.note)[1])
    assert cut.text + rest.text == call(path="manual#page=3-5").text and "the start" not in rest.note


@pytest.mark.parametrize(("query", "words"), [("", "Note 1.0"), ("rotate certificates", "Rotate the signing")])
def test_a_view_and_a_page_in_one_call_are_both_shown(call, query, words):
    text = call(paths=["manual", "manual#page=5"], query=query, max_tokens=1000).text
    assert words in text and text.count("Note 5.") == 20


def test_a_part_that_is_not_there_says_what_is(call):
    assert "12 pages" in call(path="manual#page=13").text
    assert "3 Topic CCC" in call(path="manual#Topic CC").text


def test_an_outline_has_every_title(call):
    view = call(path="manual", mode="signatures").text
    assert len(re.findall(r"^# \d+ Topic", view, re.MULTILINE)) == 12 and "Note" not in view


def test_an_outline_holds_the_named_part_and_the_match_as_a_text_file_s_does(call):
    assert 'mode="stub"' in call(path="manual#page=3", query="rotate certificates").note
    view = call(path="manual#page=3,Absent", query="rotate certificates", mode="stub").text
    assert view.count("Note 3.") == 20 and "Rotate the signing" in view and "# 12 Topic" in view
    assert "Note 5.1" not in view and 'No symbol "Absent"' in view and SECRET not in view


def test_an_outline_without_headings_says_why_it_is_none(call, folder):
    (folder / "flat.pdf").write_bytes(pdf(["Short"]))
    reply = call(path="flat.pdf", mode="stub")
    assert (reply.text, reply.note) == ("[page 1]\n\nShort\n", "[not a stub view: it has no headings]")


def test_search_points_to_file_read(call):
    assert "file_read with a query" in call("search_read", path="manual", query="job").text


def test_a_changed_file_is_read_again_and_fails_alone(call, folder):
    (folder / "a.pdf").write_bytes(b"\xef\xbb\xbf\r\n" + pdf(["Short"]))
    assert call(path="a.pdf").text == "[page 1]\n\nShort\n"
    (folder / "a.pdf").write_bytes(b"%PDF-1.4 cut")
    reply = call(paths=["a.pdf", "manual#page=2"])
    assert "a.pdf: The PDF is damaged" in reply.text and "Note 2.19" in reply.text and not reply.is_error
