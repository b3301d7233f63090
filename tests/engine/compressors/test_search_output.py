import pytest

from tests.engine.compressors.data_helpers import content, gaps, request, sample
from tinyjuice.code.declarations import declaration_in
from tinyjuice.compressors.matches import COMPRESSOR, ungroup

FILES = [f"src/part-{n}/use_{n}.py" for n in range(12)]


def code(path, line):
    if (path, line) == (FILES[9], 150):
        return "def load(path):"
    return "    x = load(legacy_cursor)" if (path, line) == (FILES[4], 120) else f"    v{line} = load(a[1:2:3])"


def prefixed(number=True, context=False):
    def place(path, line, mark):
        return f"{path}{mark}{f'{line}{mark}' * number}"

    return "".join(
        f"{place(path, line - 1, '-')}    at('10:30:00')\n" * context
        + f"{place(path, line, ':')}{code(path, line)}\n"
        + "--\n" * context
        for path in FILES
        for line in range(5, 205, 5)
    )


HEADED = "\n".join(path + "\n" + "".join(f"{n}:{code(path, n)}\n" for n in range(5, 205, 5)) for path in FILES)
FORMS = {
    "numbered": prefixed(),
    "unnumbered": prefixed(number=False),
    "context": prefixed(context=True),
    "unnumbered context": prefixed(number=False, context=True),
    "headings": HEADED,
    "colour": prefixed().replace("load", "\x1b[1;31mload\x1b[m"),
    "crlf": prefixed().replace("\n", "\r\n"),
}


@pytest.mark.parametrize("command", ["", "rg load"])
@pytest.mark.parametrize("form", FORMS)
def test_definitions_and_query_matches_lead_and_counts_are_exact(engine, form, command):
    result = engine.compact(FORMS[form], command=command, query="legacy cursor", max_tokens=700)
    assert "480 matches in 12 files" in result.body
    assert all(f"\n{path} (40)\n" in result.body for path in FILES)
    assert ":def load(path):" in result.body
    assert "load(legacy_cursor)" in result.body
    omitted = [(text.count("load"), int(reason.split()[0] if reason else 0)) for text, reason in gaps(engine, result)]
    assert all(actual == stated for actual, stated in omitted)
    assert sum(actual for actual, _ in omitted) + result.body.count("load") == 480


@pytest.mark.parametrize("form", ["numbered", "unnumbered", "context", "unnumbered context"])
def test_grouping_has_an_inverse(form):
    view = COMPRESSOR.reformat.apply(request(FORMS[form]))
    assert view.count(FILES[0]) == 1
    assert ungroup(view) == FORMS[form]


def test_too_many_files_to_name_are_counted(engine):
    text = "".join(f"lib/m{n}.py:{line}:use(load)\n" for n in range(2000) for line in range(1, 2 + 8 * (n == 1500)))
    body = engine.compact(text, command="grep -rn load lib").body
    assert "2008 matches in 2000 files" in body
    assert "m1500.py 9" in body


def test_a_long_line_is_cut_around_the_match(engine):
    text = f"dist/a.js:1:{'var a=1;' * 900}needle(){';b=2' * 900}\n" + "src/b.js:7:needle()\n" * 5
    result = engine.compact(text, command="grep -rn needle .", max_tokens=500)
    assert "var a=1;needle();b=2" in content(result)[1]
    assert len(gaps(engine, result)[0][0]) > 10_000


def test_other_lines_and_stderr_are_kept(engine):
    text = sample("matches/grep.txt") + "Binary file a.bin matches\nDONE\n"
    result = engine.compact(text, command="grep -rn Span .", stderr="grep: x: Permission denied", max_tokens=300)
    assert result.report.kind == "matches"
    assert result.body.endswith("\nBinary file a.bin matches\nDONE\n[stderr]\ngrep: x: Permission denied")


def test_windows_paths_and_one_file(engine):
    windows = prefixed().replace("src/", "C:\\my src\\")
    assert "480 matches in 12 files" in engine.compact(windows, command="rg -n load").body
    one = "".join(f"{n}:load({n})\n" for n in range(1, 2000))
    assert "1999 matches, " in engine.compact(one, command="grep -n load a.py").body


def test_counts_by_file_are_read_as_counts(engine):
    text = "".join(f"src/part{n}/use_{n}.py:{n * (n % 2)}\n" for n in range(200))
    body = engine.compact(text, command="grep -rc load src", max_tokens=300).body
    assert "10000 matches in 100 files" in body
    assert "src/part199/: use_199.py 199" in body
    assert "use_198" not in body


def test_many_definitions_leave_room_to_name_the_files(engine):
    lines = ["    type Load = Self;", "    let a = Load::new();"] * 30
    text = "".join(f"src/m{n}.rs:{line}\n" for n in range(40) for line in lines) + "src/z.rs:pub trait Load {\n"
    body = engine.compact(text, command="git grep Load", max_tokens=500).body
    assert "pub trait Load {" in body
    assert "[matches by file]\nsrc/: m0.rs 60" in body


@pytest.mark.parametrize("line", ["union Load {", "  internal sealed class Load {", "protocol Load {", "sub Load {"])
def test_what_search_takes_for_a_definition_leads(engine, line):
    assert declaration_in(line).name == "Load"
    text = "".join(f"src/m{n // 40}.x:{n}:    use(Load, {n})\n" for n in range(800)) + f"src/m19.x:900:{line}\n"
    assert line in engine.compact(text, command="grep -rn Load", max_tokens=300).body
