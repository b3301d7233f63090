import json
import re
import shutil
from pathlib import Path

import pytest

from tinyjuice import StoreError, parse_footer
from tinyjuice.text.tokens import count_tokens

FIXTURES = Path(__file__).parents[3] / "fixtures"
PYTHON = (FIXTURES / "samples/code/inventory.py").read_text("utf-8")
MARKER = re.compile(r" ?\[\.\.\. (\d+)-(\d+)[^\]]*\]$")
FILLER = "".join(f"  step({number}, 'some work that an outline leaves out');\n" for number in range(30))


@pytest.fixture
def read(call, root):
    for name in ("samples/code/inventory.py", "samples/code/queue.ts", "samples/notebook/rainfall.ipynb"):
        shutil.copy(FIXTURES / name, root)
    shutil.copy(FIXTURES / "outline/schema.sql", root)

    def read(path, text=None, **arguments):
        if text is not None:
            (root / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        return call("file_read", path=path, **arguments)

    return read


def between(first, last):
    start = PYTHON.index(first)
    return PYTHON[start : PYTHON.index(last, start) + len(last)]


def test_a_plain_read_is_exact_each_time(read):
    text = "# Title  \r\n\r\n\r\nwords\t \r\nno final newline"
    assert [read("a.md", text).text, read("a.md").text] == [text, text]
    assert read("a.md", lines="4-5").text == "words\t \r\nno final newline"


@pytest.mark.parametrize("mode", ["stub", "signatures", "public"])
def test_a_long_signature_is_whole_with_its_decorators(read, mode):
    reply = read("inventory.py", mode=mode)
    assert between("@functools.lru_cache", "-> list[tuple[str, int]]:") in reply.text
    assert "wanted.sort" not in reply.text


@pytest.mark.parametrize("mode", ["stub", "signatures", "public"])
def test_an_interface_keeps_its_fields(read, mode):
    assert "  concurrency: number;\n  attempts: number;\n  backoffMs?: number;\n}" in read("queue.ts", mode=mode).text


@pytest.mark.parametrize(
    ("line", "modes"),
    [
        ("import csv", {"stub"}),
        ("Stock levels for a small warehouse", {"stub"}),
        ("REORDER_DAYS = 14", {"stub", "public"}),
        ("    quantity: int", {"stub", "public"}),
        ("Every movement, by article.", {"stub", "public"}),
        ("Levels are worked out", set()),
        ("def _daily_demand", {"stub", "signatures"}),
        ("def shortfall", {"stub", "signatures"}),
    ],
)
def test_what_each_mode_shows(read, line, modes):
    assert {mode for mode in ("stub", "signatures", "public") if line in read("inventory.py", mode=mode).text} == modes


def test_public_follows_exports(read):
    text = read("queue.ts", mode="public").text
    assert "export const asError" in text
    assert "async drain()" in text
    assert not re.search("function backoff|private pump|interface Job", text)
    unexported = read("a.js", f"function a() {{\n{FILLER}}}\n", mode="public").text
    assert "nothing is exported" in unexported
    assert "function a()" in unexported


@pytest.mark.parametrize("name", ["inventory.py", "queue.ts", "schema.sql"])
@pytest.mark.parametrize("budget", [200, 260, 6000])
def test_markers_give_every_line_its_number(read, root, name, budget):
    view = read(name, mode="stub", max_tokens=budget).text
    lines, number = (root / name).read_text("utf-8").split("\n"), 0
    assert count_tokens(view) <= budget
    for row in view.split("\n")[1:-1]:
        marker = MARKER.search(row)
        if not marker or marker.start():
            assert MARKER.sub("", row) == lines[number]
            number += 1
        if marker:
            assert int(marker[1]) == number + 1
            number = int(marker[2])
    assert number == len(lines) - 1


def test_a_tight_budget_sheds_detail_before_declarations(read):
    text = read("inventory.py", mode="stub", max_tokens=300).text
    assert all(name in text for name in ("class Warehouse", "def withdraw", "def load"))
    assert "Take goods out" not in text


def functions(count):
    return "".join(f"export function step{number}(first, second, options) {{\n{FILLER}}}\n" for number in range(count))


def test_definitions_that_do_not_fit_are_named_or_counted(read):
    view = read("a.js", functions(60), mode="signatures", max_tokens=600).text
    assert re.findall(r"step(\d+)", view) == [str(number) for number in range(60)]
    assert re.search(r"holds step\d+, .*step59\]", view)
    view = read("a.js", functions(300), mode="signatures", max_tokens=600).text
    assert count_tokens(view) <= 600
    assert len(re.findall(r"step\d+", view)) + int(re.search(r"and (\d+) more\]", view)[1]) == 300


def test_names_do_not_crowd_out_what_was_asked_for(read):
    view = read("a.js", functions(300), mode="signatures", symbols=["step200"], max_tokens=700).text
    assert f"step200(first, second, options) {{\n{FILLER}}}" in view


@pytest.mark.parametrize("budget", range(600, 1300, 100))
def test_a_lesser_match_is_whole_or_left_out(read, budget):
    view = read("a.js", functions(3), mode="signatures", query="some work", max_tokens=budget).text
    assert view.count("step(0,") == view.count("step(29,") == view.count("  step(") / 30 >= 1


def test_the_footer_points_at_a_body_and_not_at_the_licence(read):
    view = read(
        "a.js", "// All rights reserved, and so on at some length.\n" * 50 + "\n" + functions(2), mode="signatures"
    )
    assert 'lines="53-83"' in view.text.splitlines()[-1]


def test_a_stub_leaves_out_the_imports_of_a_function(read):
    view = read("a.py", f"import os\ndef f():\n    import late\n    return late\n{PYTHON}", mode="stub").text
    assert "import os" in view
    assert "import late" not in view


def test_a_stub_has_the_members_of_a_long_union(read):
    union = "export type State =\n" + "".join(f'  | "state{number}"\n' for number in range(20))
    assert union in read("a.ts", union + functions(2), mode="stub").text
    assert "state19" not in read("a.ts", mode="signatures").text


def test_a_tag_in_a_doc_comment_is_not_its_first_line(read):
    text = "/**\n * @param first the one that\n *   goes on here\n */\n" + functions(2)
    assert "goes on here" not in read("a.js", text, mode="stub").text


def test_signatures_keep_annotations_that_say_what_a_method_does(read):
    body = FILLER.replace("'", '"')
    text = f'class A {{\n@Override\n@Get("/b")\nvoid b() {{\n{body}}}\n@Test\nvoid c() {{}}\n}}\n'
    view = read("A.java", text, mode="signatures").text
    assert '@Get("/b")\nvoid b()' in view
    assert "@Test" not in view


@pytest.mark.parametrize("mode", ["stub", "public"])
def test_a_destructured_export_is_shown(read, mode):
    text = functions(2) + "export const { add, remove } = slice.actions;\n"
    assert "export const { add, remove }" in read("a.js", text, mode=mode).text


@pytest.mark.parametrize("symbol", ["(*Queue).Push", "(q *Queue) Push", "Queue.Push"])
def test_spellings_of_a_go_method(read, symbol):
    text = "package p\nfunc Push() {}\nfunc (q *Queue) Push() {}\n"
    assert read("a.go", text, symbols=[symbol]).text == "func (q *Queue) Push() {}\n"


def test_a_table_comes_with_its_subtables_and_indexes(read):
    ruff = "[tool.ruff]\nfix = true\n\n[tool.ruff.lint]\nselect = []\n"
    text = f"{ruff}[tool.ruffle]\na = 1\n"
    assert read("a.toml", text, symbols=["tool.ruff"]).text == ruff
    assert read("a.toml", symbols=["tool"]).text == text
    assert "INDEX books_title" in read("schema.sql", symbols=["books"]).text


def test_a_query_that_an_exact_read_cannot_use_is_pointed_out(read):
    reply = read("inventory.py", lines="1", query="withdraw")
    assert reply.text == PYTHON.splitlines(keepends=True)[0]
    assert "query was not used" in reply.note


def test_a_long_line_with_nothing_to_outline_still_gets_a_token(read):
    assert parse_footer(read("a.js", "// " + "some words " * 9000, mode="stub").text)


def test_emoji_above_functions_leave_names_whole(read):
    text = f"// 🎉 漢字\nfunction first() {{\n{FILLER}}}\n// 👩‍👩‍👧\nfunction second() {{\n{FILLER}}}\n"
    assert re.findall(r"function (\w+)", read("a.js", text, mode="signatures").text) == ["first", "second"]
    assert read("a.js", symbols=["second"]).text == text[text.index("// 👩") :]


@pytest.mark.parametrize("mode", ["stub", "signatures", "public"])
def test_a_file_that_only_exports_an_object_shows_its_keys(read, mode):
    text = f"module.exports = {{\n  entry: 'a.js',\n  rules: [\n{FILLER.replace(';', ',')}  ],\n}};\n"
    view = read("config.js", text, mode=mode).text
    assert "entry: 'a.js'" in view
    assert "rules: [" in view


def test_a_file_too_small_to_outline_comes_whole(read):
    reply = read("a.py", "def f():\n    return 1\n", mode="stub")
    assert reply.text == "def f():\n    return 1\n"
    assert "the whole file" in reply.note
    assert read("empty.py", "", mode="stub").note == "[empty file]"


def test_symbols_are_exact_under_their_headers(read):
    reply = read("inventory.py", mode="symbols", symbols=["Warehouse.level"])
    assert reply.text == "class Warehouse:\n[... 26-40]\n" + between("    def level", "return total\n")
    assert reply.note == "[Warehouse.level 41-47; of 102 lines]"


@pytest.mark.parametrize("symbol", ["level", "Warehouse::level", "Warehouse#level", "level()", "def level"])
def test_spellings_of_a_symbol(read, symbol):
    assert read("inventory.py", symbols=[symbol]).note.startswith("[Warehouse.level ")


def test_a_miss_suggests_near_names(read):
    reply = read("inventory.py", symbols=["Warehouse.withdrew"])
    assert reply.is_error
    assert "Near names: Warehouse.withdraw" in reply.text
    partly = read("inventory.py", symbols=["load", "lod"])
    assert partly.text.startswith("def load(path):")
    assert 'No symbol "lod". Near names: load' in partly.note


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mode": "symbols"}, "needs symbols"),
        ({"symbols": [" "]}, "none of them blank"),
        ({"mode": "stub", "lines": "900"}, "there are 102 lines"),
        ({"mode": "stub", "lines": "9-2"}, "1-based ranges"),
    ],
)
def test_bad_arguments(read, arguments, message):
    reply = read("inventory.py", **arguments)
    assert reply.is_error
    assert message in reply.text


def test_a_long_symbol_is_paged(read):
    body = f"function long() {{\n{FILLER * 3}}}\n"
    first = read("a.js", f"before();\n{body}after();\n", symbols=["long"], max_tokens=300)
    assert count_tokens(first.text + first.note) <= 300
    rest = re.search(r'next: file_read\(path="a.js", lines="(.*)"\)', first.note)[1]
    assert first.text + read("a.js", lines=rest).text == body


@pytest.mark.parametrize("budget", [600, 2000])
def test_a_page_of_many_ranges_fits_with_its_note(read, budget):
    lines = ",".join(f"{first}-{first + 1}" for first in range(900, 1200, 4))
    reply = read("a.js", FILLER * 40, lines=lines, max_tokens=budget)
    assert "next: " in reply.note and count_tokens(reply.text) + count_tokens(reply.note) <= budget


def test_a_note_that_can_never_fit_does_not_shorten_the_page(read):
    lines = ",".join(str(line) for line in range(1, 400, 2))
    assert count_tokens(read("a.js", FILLER * 40, lines=lines, max_tokens=200).text) > 100


def test_a_paged_symbol_that_shares_a_line_with_minified_code_loses_no_line(read):
    body = f"function long() {{\n{FILLER * 3}}}\n"
    first = read("a.js", "before();" * 300 + body, symbols=["long"], max_tokens=300)
    rest = re.search(r'next: file_read\(path="a.js", lines="(.*)"\)]', first.note)[1]
    assert first.text + read("a.js", lines=rest).text == body


def test_symbols_cut_inside_a_line_name_no_call_that_would_skip_them(read):
    text = "".join("other();" * 300 + f"function f{number}(){{{'work();' * 30}}}\n" for number in range(6))
    note = read("a.js", text, symbols=[f"f{number}" for number in range(6)], max_tokens=200).note
    assert "next: raise max_tokens for the rest, which starts inside line" in note


@pytest.mark.parametrize("budget", [200, 400, 1000, 3000])
def test_symbols_and_their_notes_fit_the_budget(read, budget):
    names = [f"step{number}" for number in range(0, 40, 2)]
    reply = read("a.js", functions(40), symbols=[*names, "stap1", "stap3"], max_tokens=budget)
    assert reply.text.startswith("export function step0(")
    assert count_tokens(reply.text + reply.note) <= budget


def test_minified_code_is_cut_at_definitions(read):
    text = "".join(f"function f{number}(é){{return '{'😀' * 40}'}}" for number in range(30))
    assert read("a.min.js", text, symbols=["f7"]).text == f"function f7(é){{return '{'😀' * 40}'}}"
    assert "function f29(é) [... bytes " in read("a.min.js", mode="signatures").text


@pytest.mark.parametrize("pointer", [{"symbols": ["withdraw"]}, {"lines": "53"}, {"query": "refusing below zero"}])
def test_a_definition_expands_inside_the_outline(read, pointer):
    text = read("inventory.py", mode="signatures", **pointer).text
    assert between("    def withdraw", "available - quantity") in text
    assert "def load(path): [... " in text


def test_an_expanded_symbol_brings_its_doc_comment(read):
    text = "// Runs first.\n// Never twice.\n" + functions(2)
    assert "// Runs first.\n// Never twice.\nexport" in read("a.js", text, mode="signatures", symbols=["step0"]).text


def test_secrets_are_masked_in_outlines_but_not_in_symbols(read, call):
    secret = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    view = read("a.py", f'TOKEN = "{secret}"\n{PYTHON}', mode="stub").text
    assert "[REDACTED:" in view
    assert secret not in view + call("tokenjuice_retrieve", token=parse_footer(view)).text
    exact = read("a.py", symbols=["TOKEN"])
    assert exact.text == f'TOKEN = "{secret}"\n'
    assert secret not in read("small.py", exact.text, mode="stub").text


def test_without_a_store_the_text_comes_exact(read, runtime, monkeypatch):
    def refuse(self, text):
        raise StoreError("the disk is full")

    monkeypatch.setattr(type(runtime.context().store), "put", refuse)
    reply = read("inventory.py", mode="stub", max_tokens=300)
    assert PYTHON.startswith(reply.text)
    assert "the disk is full" in reply.note
    assert "next: file_read" in reply.note
    assert read("inventory.py", symbols=["load"]).text.startswith("def load")
    assert read("inventory.py", mode="stub", symbols=["load"], max_tokens=300).text.startswith("def load")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_outline(read, encoding):
    saved = read("Stock é.PY", PYTHON.replace("\n", "\r\n").encode(encoding), mode="stub").text
    assert saved.replace("\r", "").split("\n")[1:-1] == read("inventory.py", mode="stub").text.split("\n")[1:-1]


@pytest.mark.parametrize("name", ["inventory.py", "schema.sql"])
def test_bare_carriage_returns_give_the_same_outline(read, root, name):
    text = (root / name).read_text("utf-8")
    clean = read(name, mode="signatures")
    reply = read(name, text.replace("\n", "\r"), mode="signatures")
    assert reply.text == clean.text and "[... " in reply.text
    assert "lines end in CR alone" in reply.note


def test_a_stray_carriage_return_moves_no_line_number(read, root):
    text = (root / "inventory.py").read_text("utf-8")
    views = [read("a.py", f"# a{gap}# b\n{text}", mode="stub").text for gap in (" ", "\r")]
    assert re.findall(r"\[\.\.\. \d+-\d+", views[0]) == re.findall(r"\[\.\.\. \d+-\d+", views[1]) != []


def test_markdown_sections(read):
    words = "More words about it.\n" * 40
    text = f"# Guide\n\n## Install\n\nRun it.\n{words}\n### On macOS\n\n{words}\n## Use\n\n{words}"
    assert "## Install\n\nRun it. [... 6-46]\n### On macOS" in read("a.md", text, mode="stub").text
    assert read("a.md", symbols=["## install"]).text == text[: text.index("\n## Use")]


def test_a_query_expands_the_section_and_not_the_contents(read):
    words = "More words about it.\n" * 40
    contents = "- [Cancel a job](#cancel-a-job)\n- [Start a job](#start-a-job)\n"
    text = f"## Contents\n{contents}\n## Start\n{words}\n## Stop\nTo cancel a job, press it.\n{words[:210]}"
    view = read("a.md", text, mode="signatures", query="cancel a job").text
    assert "To cancel a job" in view
    assert "(#start-a-job)" not in view


def test_configuration_keys(read):
    config = {"name": "app", "build": {"target": "web", "files": [f"src/part{number}.js" for number in range(90)]}}
    view = read("a.json", json.dumps(config, indent=2), mode="stub").text
    assert '"target": "web",\n    "files": [ [... 6-' in view
    assert read("a.json", symbols=["build.target"]).text == '  "build": {\n    "target": "web",\n'


def test_a_schema_is_shown_without_its_rows(read):
    view = read("schema.sql", mode="stub").text
    assert all(part in view for part in ("PRIMARY KEY (id)", "due date", "FOREIGN KEY", "INDEX books_title"))
    assert not re.search("not_a_table|INSERT|NEW.updated_at", view)
    table = read("schema.sql", symbols=["BOOKS"]).text
    assert table.startswith("-- One row for each title\nCREATE TABLE public.books (")


def test_notebook_cells(read):
    assert "totals.round(1)" in read("rainfall.ipynb", mode="stub").text
    assert "def monthly(frame): [... " in read("rainfall.ipynb", mode="signatures").text
    assert read("rainfall.ipynb", symbols=["cell 6"]).text.endswith('readings.loc[readings["rain"].idxmax()]\n')
    assert "not a readable notebook" in read("bad.ipynb", '{"cells": 3}', symbols=["a"]).text


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("rows.json", json.dumps([{"id": number, "state": "open"} for number in range(900)], indent=1), "json"),
        ("build.log", "".join(f"INFO compiled unit {number}\n" for number in range(900)) + "ERROR: no space\n", "log"),
    ],
    ids=["rows", "log"],
)
def test_data_goes_to_its_compressor(read, name, text, kind):
    reply = read(name, text, mode="stub")
    assert reply.reports[0].kind == kind
    assert count_tokens(reply.text) <= 2000


@pytest.mark.parametrize("symbols", [["ghp"], ["Setup", "ghp"]], ids=["an error", "a note"])
def test_near_names_are_masked(root, call, symbols):
    (root / "notes.md").write_text("# Setup\nRun it.\n# ghp_" + "a1B2" * 9 + "\nOurs.\n")
    reply = call("file_read", path="notes.md", symbols=symbols)
    assert "Near names: [REDACTED:github-token]." in reply.text + reply.note


def test_a_mask_is_no_syntax_error(root, call):
    (root / "a.py").write_text("PASSWORD = 123456\n" + "def f():\n" + "    total = total + 1\n" * 200)
    view = call("file_read", path="a.py", mode="stub").text
    assert "PASSWORD = [REDACTED:secret]" in view and "syntax error" not in view
