"""With the user's leave, a host's own read of a long source file is skimmed."""

import re

import pytest

from tests.engine.test_promises import SECRET, FullStore, assert_all_is_shown_or_marked
from tests.engine.test_session import WORDS
from tinyjuice import Engine, MemoryStore, Session
from tinyjuice.shell.reads import FileRead, read_by_command


def function(word):
    steps = "".join(
        f"    {word}_{step} = shelf.measure('{word}', row={n})\n" for n, step in enumerate("abcdefghijklmnop")
    )
    return f'def count_{word}(shelf):\n    """Count the {word}."""\n{steps}    return {word}_a\n\n\n'


SOURCE = "import math\n\nLIMIT = 3\n\n\n" + "".join(map(function, WORDS))
LINES = SOURCE.splitlines()
READ = {"tool": "Read", "arguments": {"file_path": "/srv/shop/stock.py"}}


def in_full(view):
    return [word for word in WORDS if function(word).strip() in view]


@pytest.fixture
def session(engine):
    return Session(engine, skim_reads=True)


def test_a_skim_is_the_outline_and_says_how_to_get_the_rest(engine, session):
    result = session.compact(SOURCE, **READ)
    assert in_full(result.text) == []
    assert all(f'def count_{word}(shelf):\n    """Count the {word}."""\n[... ' in result.text for word in WORDS)
    assert "LIMIT = 3" in result.text and "make this same read again" in result.text
    assert engine.retrieve(result.token).text == SOURCE
    assert_all_is_shown_or_marked(result, SOURCE)


@pytest.mark.parametrize(
    "point",
    [
        lambda session: session.note("count_kale returns too few"),
        lambda session: session.note("There is too little kale."),
        lambda session: session.note("Let me see how `count_kale` works.", role="agent"),
        lambda session: session.compact("No matches", tool="Grep", arguments={"pattern": r"\bkale_c"}),
        lambda session: session.compact("", command="grep -rn kale_c ."),
        lambda session: session.compact(f"stock.py:{LINES.index('    return kale_a')}: boom", command="make"),
    ],
)
def test_what_the_work_points_to_is_in_full(session, point):
    point(session)
    shown = in_full(session.compact(SOURCE, **READ).text)
    assert "kale" in shown and len(shown) <= 5


def test_asking_again_gives_the_exact_text(session):
    assert [session.compact(SOURCE, **READ).text == SOURCE for _ in range(4)] == [False, True, False, True]


def test_a_file_that_was_shown_whole_is_marked_as_shown_whole(session):
    for _ in range(3):
        view = session.compact(SOURCE, **READ).text
    assert re.findall(r"\[\.\.\. .*\]", view) == [f"[... 3-{len(LINES)} shown before]"]


def test_an_outline_that_was_only_marked_does_not_become_recent(session):
    source = "".join(function(f"{word}_of_{origin}") for word in WORDS for origin in ("the_north", "the_south"))
    session.compact(source, tool="Read", arguments=READ["arguments"] | {"limit": 900})
    session.note("word " * 24_000, role="agent")
    assert "shown before" in session.compact(source, **READ).text
    session.note("word " * 24_000, role="agent")
    assert "shown before" not in session.compact(source + "LAST = 1\n", **READ).text


def test_a_read_after_an_edit_shows_the_change_and_marks_the_rest(session):
    for _ in range(2):
        session.compact(SOURCE, **READ)
    session.note("count_kale is wrong")
    view = session.compact(SOURCE.replace("'kale', row=9", "'kale', row=90"), **READ).text
    assert "'kale', row=90" in view and "'kale', row=4" not in view and "shown before" in view


def test_a_long_range_marks_what_was_shown_with_the_files_own_numbers(session):
    def read(first, count):
        arguments = READ["arguments"] | {"offset": first, "limit": count}
        text = "".join(f"{line}\n" for line in LINES[first - 1 : first - 1 + count])
        return text, session.compact(text, tool="Read", arguments=arguments).text

    text, view = read(101, 60)
    assert view == text and read(101, 60) == (text, text)
    _, view = read(91, 100)
    assert re.findall(r"\[\.\.\. .*\]", view) == ["[... 12-70 of this read, lines 102-160 of the file, shown before]"]


def test_a_change_that_was_undone_is_shown(session):
    settings = "".join(f"NUMBER_{n} = 'the value of setting {n}'\n" for n in range(80))
    for text in (settings, settings.replace("setting 41'", "nothing'"), settings):
        view = session.compact(text, **READ).text
    assert "shown before" in view and "setting 41'" in view


def test_a_skim_is_not_skimmed(session):
    view = session.compact(SOURCE * 3, **READ).text
    assert session.compact(view, **READ).text == view


def test_numbered_lines_keep_their_numbers(session):
    numbered = "".join(f"{number:6}\t{line}\n" for number, line in enumerate(LINES, 1))
    result = session.compact(numbered, command="nl -ba stock.py", exit_code=0)
    assert "     6\tdef count_apples(shelf):\n" in result.text and "\n[... 8-" in result.text


@pytest.mark.parametrize(
    ("text", "call"),
    [
        (SOURCE, {"tool": "file_read", "arguments": {"path": "stock.py"}}),
        (SOURCE, {"tool": "mcp__files__read_file", "arguments": {"path": "stock.py"}}),
        (SOURCE, {"tool": "Read", "arguments": {"file_path": "stock.py", "offset": 1, "limit": 900}}),
        (SOURCE, {"tool": "Read", "arguments": {"file_path": "stock.txt"}}),
        (SOURCE, READ | {"profile": "light"}),
        (SOURCE, READ | {"max_tokens": 500}),
        (SOURCE, {"command": "cat -A stock.py"}),
        (SOURCE, {"command": "cat stock.py && make"}),
        (f'{SOURCE}TOKEN = "{SECRET}"\n', READ),
        ("".join(map(function, WORDS[:3])), READ),
    ],
    ids=range(10),
)
def test_other_reads_stay_exact(session, text, call):
    assert session.compact(text, **call).text == text


@pytest.mark.parametrize(
    "session",
    [
        Session(Engine(MemoryStore())),
        Session(Engine(), skim_reads=True),
        Session(Engine(FullStore()), skim_reads=True),
        Session(Engine(MemoryStore(), shell_policy="skip-all"), skim_reads=True),
    ],
)
def test_no_skim_without_leave_or_a_store(session):
    assert session.compact(SOURCE, command="cat stock.py").text == SOURCE


@pytest.mark.parametrize(
    ("command", "read"),
    [
        ("cd src && cat a.py", FileRead("a.py", True)),
        ("cat -n a.py | head -n 80", FileRead("a.py", False, 1, True)),
        ("nl -ba a.py | sed -n '20,90p'", FileRead("a.py", False, 20, True)),
        ("sed -n 20,90p a.py", FileRead("a.py", False, 20)),
        ("tail -n 90 a.py", FileRead("a.py", False, None)),
        *((other, None) for other in ("cat a.py b.py", "cat *.py", "cat a.py | grep x", "sed s/a/b/ a.py", "cat")),
    ],
)
def test_which_file_a_command_prints(command, read):
    assert read_by_command(command) == read
