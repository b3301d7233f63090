"""A Markdown file's outline and a page's sections find the same headings."""

import pytest

from tinyjuice.code.documents import sections
from tinyjuice.code.symbols import named
from tinyjuice.text.markdown import Sections
from tinyjuice.text.source import Source

CASES = {
    "no-break spaces": ("#\xa0A\xa0b\n", [(0, "A b")]),
    "closing hashes": ("## A ##\n## C#\n", [(0, "A"), (1, "C#")]),
    "CRLF": ("A\r\n==\r\n\r\n# B #\r\n", [(0, "A"), (3, "B")]),
    "short or indented underline": ("A\n=\n\nB\n  --\n", [(0, "A"), (3, "B")]),
    "underlined after a heading": ("# A\nB\n---\n", [(0, "A"), (1, "B")]),
    "underlined markup": ("`a`\n---\n\n**B**\n---\n", [(0, "`a`"), (3, "**B**")]),
    "rule after other things": ("- a\n---\n\n> b\n---\n\n</div>\n---\n\n***\n---\n\nc\nd\n---\n", []),
    "front matter": ("---\n# comment\ntitle: a\n\nb: c\n---\n# A\n", [(6, "A")]),
    "opening rule": ("---\n\n# A\n\nText.\n\n---\n", [(2, "A")]),
    "fence in a list": ("+ ```\n  # a\n  ```\n# A\n", [(3, "A")]),
    "fence in a quote": ("> ```\n> a\n> ```\n# A\n", [(3, "A")]),
    "fence left open in a quote": ("> ```\n> a\n\n# A\n", [(3, "A")]),
    "quoted fence inside a fence": ("```\n> ```\n# a\n```\n# A\n", [(4, "A")]),
    "shorter fence inside a fence": ("````\n```\n# a\n````\n# A\n", [(4, "A")]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_outline_and_page_agree(text, expected):
    source = Source(text)
    page = Sections(source)
    assert [(each.first, each.name) for each in sections(source.lines)] == expected
    assert [(each.line, each.title) for each in page.headings] == expected
    extents = sorted([*page.blocks, *((each.start, each.stop) for each in page.headings)])
    assert "".join(text[start:stop] for start, stop in extents) == text


def test_a_section_is_summed_up_by_its_first_prose():
    assert sections(["# A", "```", "code", "```", "- item", "Words."])[0].doc == 5


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("class attributes", "Class attributes"),
        ("## type hints", "Type hints"),
        ("Guide > type hints", "Type hints"),
        ("struct Server", "Server"),
        ("Client", "class Client"),
    ],
)
def test_a_keyword_may_be_part_of_a_name(symbol, name):
    found = sections(["# Guide", "## Class attributes", "## Type hints", "## Hints", "## Server", "# class Client"])
    assert [each.name for each in named(found, symbol)] == [name]
