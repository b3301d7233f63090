"""Broken, random and deeply nested source gives a labelled outline or none, and never takes the process down."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.code.test_definitions import CASES
from tinyjuice.code.definitions import find_structure
from tinyjuice.code.languages import LANGUAGES, language_for
from tinyjuice.code.outline import outline
from tinyjuice.text.source import Source
from tinyjuice.views.layout import lay_out


def check(text, language, mode="stub", parser=None):
    source = Source(text)
    structure = find_structure(source, language, parser)
    for each in structure.definitions:
        assert 0 <= each.first <= each.header_first <= each.header_last <= each.last < len(source.lines)
    selection = outline(source, structure, language, mode, 6000)
    lay_out(selection, selection.spans)  # raises if spans overlap
    return structure


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_random_bytes_and_deep_brackets(language):
    check(random.Random(1).randbytes(2000).decode("latin-1"), language)
    check("x = " + "({[" * 300, language)
    check('{"a":' * 300 + "1" + "}" * 300, language)


@given(data=st.data(), name=st.sampled_from(list(CASES)), mode=st.sampled_from(["stub", "signatures", "public"]))
def test_spliced_source(data, name, mode):
    text = CASES[name][0]
    start, stop = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, len(text)))
    insertion = data.draw(st.sampled_from(["", "😀", "\n", "{", '"', "\r", " " * 500, "é" * 500]))
    check(text[:start] + insertion + text[stop:], language_for(name), mode)


OVERFLOWING = {
    "yaml maps": ("a.yaml", "".join(" " * depth + "a:\n" for depth in range(300))),
    "yaml lists": ("a.yaml", "- " * 300 + "a"),
    "python blocks": (
        "a.py",
        "".join(" " * depth + "if a:\n" for depth in range(399)) + " " * 399 + "x=" + 'f"{' * 300,
    ),
    "python continuations": ("a.py", "".join(" \\\n" * depth + "if a:\n" for depth in range(210))),
    "ruby heredoc": ("a.rb", "x=<<" + "A" * 1019 + "\nx\n"),
}


@pytest.mark.parametrize(("name", "text"), OVERFLOWING.values(), ids=OVERFLOWING)
def test_text_that_overflows_a_scanner_is_not_parsed_in_process(name, text):
    assert check(text, language_for(name)).caveat.startswith("too deeply nested to parse")


@pytest.mark.parametrize(
    ("limit", "reason"), [("in_process.PARSE_SECONDS", "parse timed out"), ("definitions.MAX_PARSE_CHARS", "too large")]
)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "class A:\n    def f(\n        x,\n    ):\n        return x\n"),
        ("A.java", "class A {\n  int f(\n      int x\n  ) {\n  }\n}\n"),
    ],
)
def test_fallback_is_labelled_and_keeps_whole_signatures(monkeypatch, limit, reason, name, text):
    monkeypatch.setattr(f"tinyjuice.code.{limit}", -1)
    structure = check(text, language_for(name))
    assert structure.caveat.startswith(reason)
    assert structure.caveat.endswith("fallback to braces and indentation")
    method = structure.definitions[1]
    assert (method.qualified_name, method.header_first, method.header_last, method.last) == ("A.f", 1, 3, 4)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.py", "def f(): pass\n"),
        ("a.dart", "class A {}\n"),
        ("a.sol", "contract A {}\n"),
        ("a.css", "a {}\n"),
        ("a.xml", "<a/>\n"),
        ("a.md", "# A\n"),
        ("a.sql", "create table a (b int);\n"),
    ],
)
def test_reading_stops_at_too_many_definitions(monkeypatch, name, line):
    for reader in ("captures", "dart", "definitions", "documents", "elements", "indentation", "sql", "stylesheets"):
        monkeypatch.setattr(f"tinyjuice.code.{reader}.MAX_DEFINITIONS", 5)
    structure = check(line * 9, language_for(name))
    assert len(structure.definitions) == 5
    assert structure.caveat == "too many definitions: none read past line 5"


def test_long_yaml_is_not_called_a_syntax_error():
    text = "".join(f"service_{number}:\n  port: 1\n" for number in range(18_000))
    structure = find_structure(Source(text), language_for("a.yaml"))
    assert structure.caveat == "over the 32,768 lines that the grammar can parse: fallback to braces and indentation"
    assert structure.definitions[-1].qualified_name == "service_17999.port"


def test_a_brace_that_is_missing_at_the_end_is_on_no_line_past_it():
    structure = check("namespace {\nvoid f() {}\n#define N 1\n", language_for("a.cpp"))
    assert structure.caveat == "syntax error or unknown syntax at line 3"


def test_a_directive_does_not_end_a_function_that_has_an_error():
    text = "int f() {\n  int x = ;\n#define N 1\n#define TWICE(a) a\n  return x;\n}\n"
    assert check(text, language_for("a.c")).definitions[0].last == 5


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "def before():\n    pass\ndef broken(:\n    x = [1,\ndef after():\n    pass\n"),
        ("a.js", "function before() {\n}\nfunction broken() {\n  if (x) {\n}\nfunction after() {\n}\n"),
        ("a.rs", "fn before() {\n}\nfn broken( {\n    let x = (;\n}\nfn after() {\n}\n"),
        ("a.go", "package p\nfunc before() {\n}\nfunc broken() {\n\tif x {\n}\nfunc after() {\n}\n"),
        ("a.c", "int before() {\n}\nint broken() {\n  if (x) {\n}\nint after() {\n}\n"),
    ],
)
def test_definitions_around_a_syntax_error_survive(name, text):
    structure = check(text, language_for(name))
    assert "syntax error" in structure.caveat
    assert [each.qualified_name for each in structure.definitions] == ["before", "broken", "after"]


def test_a_text_too_large_to_parse_goes_by_indentation_and_doubts_an_end_that_it_cannot_see(monkeypatch):
    monkeypatch.setattr("tinyjuice.code.nesting.MAX_PARSE_CHARS", 10)
    source = "void first() {\n  step();\n}\nvoid second() {\n  step();\n"
    found = find_structure(Source(source), language_for("a.groovy")).definitions
    assert [(each.name, each.last, each.has_sure_end) for each in found] == [("first", 2, True), ("second", 4, False)]
