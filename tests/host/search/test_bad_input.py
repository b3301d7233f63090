import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.host.search.views import MATCHES, files
from tinyjuice.limits import MAX_LINES
from tinyjuice_mcp.search import matching
from tinyjuice_mcp.system import ripgrep
from tinyjuice_mcp.tools.dispatch import call_tool

SOURCE = "# Größe der Einträge für die Übersicht prüfen\ndef audit(entry):\n    return 'café'\n"
SAVED = {
    "crlf": SOURCE.replace("\n", "\r\n").encode(),
    "bom": SOURCE.encode("utf-8-sig"),
    "utf-16": SOURCE.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + SOURCE).encode("utf-16-be"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    ("query", "match"),
    [
        ("audit", "auto"),
        ("größe prüfen", "auto"),
        ("café", "literal"),
        ("(entry):\n    return", "literal"),
        (r"^# Gr|entry\):$", "regex"),
    ],
)
def test_a_file_gives_the_same_result_however_it_was_saved(write, search, saved, query, match):
    write({"a.py": SOURCE})
    clean = search(query, match=match)
    write({"a.py": SAVED[saved]})
    assert files(clean) == ["a.py"]
    assert search(query, match=match) == clean


@pytest.mark.parametrize("match", ["auto", "literal"])
@pytest.mark.parametrize(
    ("encoding", "word", "line"),
    [
        ("cp1251", "соединение", "# Сервер закрыл соединение, поэтому запрос будет отправлен ещё раз позже"),
        ("shift_jis", "接続", "# サーバーが接続を閉じたので、あとでもう一度リクエストを送信します"),
        ("cp1252", "Größe", "# Die Größe der Einträge wird für die Übersicht später noch einmal geprüft"),
    ],
)
def test_legacy_encodings_are_searched(write, search, match, encoding, word, line):
    write({"a.py": f"{line}\naudit()\n".encode(encoding)})
    assert f"1: {line}" in search(word, match=match)
    assert "2: audit()" in search("audit", match=match)


@pytest.mark.parametrize("match", ["auto", "literal"])
@pytest.mark.parametrize(
    ("word", "saved"),
    [
        ("café", "name = 'café'\n".encode("latin-1")),
        ("GRÜN", "name = 'GRÜN'\n".encode("latin-1")),
        ("prêt", "name = 'prêt'\n# le café\n".encode("latin-1")),
        ("café", "name = 'café'\n".encode() + b"# a stray \xa9\n"),
    ],
)
def test_one_accent_is_found_where_the_encoding_cannot_be_told(write, search, match, word, saved):
    write({"a.py": saved, "b.py": "name = 'caf\u9000'\n"})
    view = search(word, match=match)
    assert files(view) == ["a.py"]
    assert f"1: name = '{word}'" in view


@pytest.mark.parametrize("match", ["auto", "literal"])
@pytest.mark.parametrize(("word", "encoding"), [("設定", "euc_jp"), ("Привет", "koi8_r"), ("שלום", "cp1255")])
def test_a_miss_names_the_files_that_may_be_in_a_rarer_encoding(write, search, match, word, encoding):
    write({"old.txt": f"{word}\n".encode(encoding), "new.txt": "café\n"})
    assert search(word, match=match).endswith("not UTF-8 may hold: old.txt]")
    assert "skipped" not in search("missing", match=match) + search("café", match=match)


@pytest.mark.parametrize("match", ["literal", "auto"])
def test_a_short_latin_file_is_not_taken_for_utf16(write, search, match):
    write({"menu.txt": "le café\n".encode("latin-1")})
    assert "1: le café" in search("café", match=match)


def test_an_accent_is_not_found_in_another_script_that_shares_its_byte(write, search):
    write({"ru.txt": "Это мой файл, он очень важный для нашей работы\n".encode("cp1251"), "fr.txt": b"caf\xe9\n"})
    assert files(search("é", match="literal")) == ["fr.txt"]


def test_a_regex_names_the_files_whose_accents_it_cannot_see(write, search):
    write({"old.py": "café".encode("latin-1"), "new.py": "café", "wide.py": "café".encode("utf-16")})
    note = 'not UTF-8, which match="literal" finds: old.py]'
    view = search("café$", match="regex")
    assert sorted(files(view)) == ["new.py", "wide.py"]
    assert view.endswith(note)
    assert search(r"caf\w", match="regex", include=["old.py"]).endswith(note)


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize("query", ["r\u00e9sum\u00e9", "re\u0301sume\u0301"])
def test_composed_and_separate_accents_match_each_other(write, search, match, query):
    write({"a.txt": "r\u00e9sum\u00e9\n", "b.txt": "re\u0301sume\u0301\n", "c.txt": "resume\n"})
    assert sorted(files(search(query, match=match))) == ["a.txt", "b.txt"]


@pytest.mark.parametrize("match", MATCHES)
def test_binary_files_are_passed_over(write, search, call, match):
    write({"a.bin": b"audit\0", "late.bin": b"audit\n" + b"text\n" * 30_000 + b"\0", "a.py": "audit()\n"})
    assert files(search("audit", match=match)) == ["a.py"]
    assert "binary" in call("search_read", query="audit", path="a.bin", match=match).text


@pytest.mark.parametrize("match", ["auto", "literal"])
@pytest.mark.parametrize(
    "query",
    ["--files", "-e x", "--pre=cat", "$(id) `id`", "a.*b[", "\\", "=>", "'", "rg: x", "binary file matches", "the"],
)
def test_a_query_is_only_ever_text(write, search, match, query):
    write({"a.txt": f"say {query} now\n", "b.txt": "nothing\n"})
    assert f"1 line)\n1: say {query} now" in search(query, match=match)


def test_a_literal_may_span_lines(write, search):
    write({"a.py": "first()\nsecond()\n", "b.py": "first()\n\nsecond()\n"})
    assert files(search("first()\nsecond()", match="literal")) == ["a.py"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"query": " \n"}, "query is empty"),
        ({"query": "a\0b"}, "NUL"),
        ({"query": "a" * 200_000}, "at most"),
        ({"query": "a(", "match": "regex"}, "Bad regex: unclosed group"),
        ({"query": r"(a)\1", "match": "regex"}, 'match="literal"'),
        ({"query": "(?<=a)b", "match": "regex"}, "look-around"),
        ({"query": "a\nb", "match": "regex"}, "within one line"),
        ({"query": r"((\w{999}){999}){999}", "match": "regex"}, "Bad regex"),
        ({"query": "a", "include": ["[z"]}, "glob"),
        ({"query": "a", "exclude": ["a\0"]}, "null"),
        ({"query": "a", "path": "a\0"}, "not a usable path"),
        ({"query": "a", "max_files": 0}, "max_files"),
    ],
)
def test_bad_arguments_say_what_is_wrong(write, call, arguments, advice):
    write({"a.py": "a\n"})
    reply = call("search_read", **arguments)
    assert reply.is_error
    assert advice in reply.text


def test_a_backtracking_regex_is_harmless(write, search):
    write({"a.txt": "a" * 50_000 + "!\n"})
    assert search("(a+)+$", match="regex").startswith("No matches in 1 file.")


def test_no_matches_is_an_answer_with_advice(write, search):
    assert search("audit").startswith("No matches in 0 files.")
    write({"a.py": "Audit()\n"})
    assert "Case counts" in search("audit", match="literal")
    assert "left no file" in search("audit", include=["*.rs"])


@given(
    query=st.lists(st.sampled_from([*"aZİß_$.:#-\\\"'`( \n\r\t\ud800é語9/", "audit", "the", "def "])).map("".join),
    match=st.sampled_from(MATCHES),
)
def test_no_query_is_a_fault(write, call, query, match):
    write({"a.py": SOURCE + "İ = '語'\n", "empty.py": ""})
    reply = call("search_read", query=query, match=match)
    assert not reply.is_error or reply.text.startswith(("query is empty", "Bad regex"))


@pytest.mark.parametrize("match", MATCHES)
def test_a_50_mb_line_gives_a_small_snippet(write, search, match):
    write({"dump.json": b"0," * 25_000_000 + b'"audit"'})
    view = search("audit", match=match)
    assert '0,0,"audit"' in view
    assert len(view) < 400


def test_matches_past_the_memory_bound_are_still_counted(write, search, monkeypatch):
    monkeypatch.setattr(matching, "_KEPT_PLACES_BYTES", 2000)
    write({f"f{number}.py": "audit()\n" * 100 for number in range(5)})
    view = search("audit", match="literal")
    assert "500 matches in 5 files" in view
    assert "counted but not listed" in view


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
@pytest.mark.parametrize("match", MATCHES)
def test_a_search_out_of_time_returns_what_it_has_and_says_so(tmp_path, write, search, monkeypatch, match):
    stalling, stalled = tmp_path / "rg", tmp_path / "stalled"
    stall = f'case "$*" in *--regexp*) touch "{stalled}"; exec sleep 600;; esac'
    stalling.write_text(f'#!/bin/sh\n"{ripgrep.binary()}" "$@"\n{stall}\n')
    stalling.chmod(0o755)
    monkeypatch.setattr(ripgrep, "binary", lambda: str(stalling))
    monkeypatch.setattr(ripgrep, "time", SimpleNamespace(monotonic=lambda: 1000 * stalled.exists()))
    write({"a.py": "audit()\n"})
    view = search("audit", match=match)
    assert "1: audit()" in view
    assert "ran out of time" in view


def test_no_time_at_all_is_not_taken_for_no_matches(write, search, monkeypatch):
    monkeypatch.setattr(ripgrep, "TIME_LIMIT_SECONDS", 0)
    write({"a.py": "audit()\n"})
    assert "ran out of time" in search("audit")


def test_a_cancelled_search_stops(write, runtime):
    write({"a.py": "audit()\n"})
    context = runtime.context()
    context.cancelled.set()
    assert call_tool(runtime, context, "search_read", {"query": "audit"}).text == "The call was cancelled."


def test_every_ascii_sign_and_space_in_a_literal_means_itself(write, search):
    signs = "".join(chr(code) for code in range(1, 128) if not chr(code).isalnum() and chr(code) not in "\r\n")
    write({"a.txt": f"x{signs}y\n", "b.txt": "x y\n"})
    assert "[1 match in 1 file]" in search(f"x{signs}y", match="literal")


@pytest.mark.parametrize("query", ["COD payment code", "bas base payment"])
def test_a_word_may_start_as_a_filler_in_the_same_query_does(write, search, query):
    write({"pay.py": "def payment(cod, bas): ...\n"})
    assert files(search(query)) == ["pay.py"]


def test_a_file_with_too_many_lines_is_named_and_the_others_are_shown(write, search):
    write({"a.py": "audit()\n", "rows.txt": "audit\n" + "\n" * MAX_LINES})
    for match in MATCHES:
        view = search("audit", match=match)
        assert "1: audit()" in view
        assert "rows.txt (" in view
