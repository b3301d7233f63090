"""A session marks what its agent was shown before."""

import re

import pytest

from tests.engine.test_promises import SAMPLES, SECRET, FullStore, assert_all_is_shown_or_marked, read
from tinyjuice import Engine, InputError, MemoryStore, Session
from tinyjuice.repeats import Memory
from tinyjuice.session import resumed

WORDS = ["apples", "bread", "cheese", "dates", "eggs", "flour", "grapes", "honey", "icing", "jam", "kale", "lemons"]


def report(*changed, without=""):
    lines = (f"{word} come from the {other} shelf of the shop" for word in WORDS for other in WORDS[:3])
    lines = (f"{line}: moved" if index in changed else line for index, line in enumerate(lines))
    return "".join(f"{line}\n" for line in lines if not (without and line.startswith(without)))


def pytest_run(*failing):
    def failure(name):
        source = "".join(f"        stock_{name}.add('{word}', shelf='{word} shelf')\n" for word in WORDS[:6])
        return (
            f"{'_' * 20} test_{name} {'_' * 20}\n\n    def test_{name}():\n{source}"
            f">       assert count('{name}') == 3\nE       assert 4 == 3\n\ntests/test_shop.py:9: AssertionError\n"
        )

    return "".join(map(failure, failing)) + f"==== {len(failing)} failed, 9 passed in 0.12s ====\n"


SOURCE = "".join(f"def {word}(cart):\n    return cart.count('{word}') * PRICES['{word}']\n\n" for word in WORDS)
GREP = "".join(f"src/shop.py{':-'[n != 1]}{n}{':-'[n != 1]}{line}\n" for n, line in enumerate(SOURCE.splitlines(), 1))


@pytest.fixture
def session(engine):
    return Session(engine)


def test_a_rerun_shows_what_changed_and_marks_the_rest(engine, session):
    assert session.compact(report(), command="./stock").text == report()
    result = session.compact(report(20), command="./stock")
    assert report(20).split("\n")[20] in result.text
    assert re.findall(r"\[\.\.\. .*\]", result.text) == ["[... 2-20 shown before]", "[... 23-35 shown before]"]
    assert engine.retrieve(result.token).text == report(20)
    assert_all_is_shown_or_marked(result, report(20))


def test_a_rerun_shows_its_verdict_and_names_each_failure(session):
    session.compact(pytest_run("jam", "kale", "eggs"), command="pytest", exit_code=1)
    view = session.compact(pytest_run("jam", "eggs", "honey"), command="pytest", exit_code=1).text
    assert all(part in view for part in ("test_jam __", "test_eggs __", "3 failed, 9 passed", "exit 1"))
    assert "stock_honey.add('bread'" in view and "stock_jam.add('bread'" not in view


@pytest.mark.parametrize(("without", "notes"), [("flour", ["15"]), ("lemons", ["33"]), ("", [])])
def test_a_rerun_says_where_lines_are_gone(session, without, notes):
    session.compact(report(), command="./stock")
    result = session.compact(report(without=without), command="./stock")
    assert result.lossy and re.findall(r"used to follow line (.*) is gone", result.text) == notes


def test_a_masked_line_is_never_a_repeat(session):
    for secret in (SECRET, SECRET[:-1] + "7"):
        result = session.compact(f"{report()}token {secret}\n{report().upper()}", command="./stock")
    assert "shown before" in result.text and "token [REDACTED:" in result.text


@pytest.mark.parametrize("again", ["./stock", "cd shop && ./stock"])
def test_output_that_goes_back_to_an_older_state_has_changed(session, again):
    for text in (report(), report(20)):
        session.compact(text, command="./stock")
    assert report().split("\n")[20] in session.compact(report(), command=again).text.split("\n")


def test_a_line_that_an_earlier_view_left_out_is_no_repeat(session):
    first = session.compact(report(), command="./stock", max_tokens=200).text
    second = session.compact(report(), command="./stock").text
    assert [line for line in report().splitlines() if line not in first + second] == []


@pytest.mark.parametrize("forget", [Session.reset, lambda session: session.note("word " * 41_000, role="agent")])
def test_what_has_left_the_context_is_shown_again(session, forget):
    session.compact(report(), command="./stock")
    forget(session)
    assert session.compact(report(), command="./stock").text == report()


def test_a_marked_line_does_not_become_recent(session):
    lossy = []
    for _ in range(3):
        lossy.append(session.compact(report(), command="./stock").lossy)
        session.note("word " * 24_000)
    assert lossy == [False, True, False]


def test_sessions_share_nothing(engine):
    Session(engine).compact(report(), command="./stock")
    assert Session(engine).compact(report(), command="./stock").text == report()


@pytest.mark.parametrize(
    "call",
    [
        {"tool": "Read", "arguments": {"file_path": "stock.txt"}},
        {"command": "cat stock.txt"},
        {"command": "./stock", "profile": "off"},
        {"command": "./stock", "profile": "light"},
        {"tool": "tokenjuice_retrieve"},
    ],
)
def test_what_must_be_exact_is_exact_each_time(session, call):
    assert [session.compact(report() * 2, **call).lossy for _ in range(2)] == [False, False]


def test_a_store_that_fails_costs_no_text():
    session = Session(Engine(FullStore()))
    assert [session.compact(report(), command="./stock").text for _ in range(2)] == [report()] * 2


@pytest.mark.parametrize(
    ("call", "text", "is_marked"),
    [
        ({"tool": "Read", "arguments": {"file_path": "/srv/src/shop.py"}}, SOURCE, True),
        ({"command": "nl -ba src/shop.py"}, "".join(f"{n:6}\t{s}\n" for n, s in enumerate(SOURCE.splitlines())), True),
        ({"tool": "Read", "arguments": {"file_path": "/srv/src/other.py"}}, SOURCE, False),
        ({"tool": "Read", "arguments": {"file_path": "/srv/old/shop.py"}}, SOURCE, False),
    ],
)
def test_greps_context_is_marked_where_that_file_was_read(session, call, text, is_marked):
    session.compact(text, **call)
    view = session.compact(GREP, command="grep -rn -A40 apples src").text
    assert "1:def apples(cart):" in view
    assert ("shown before" in view) == is_marked


def test_a_diff_leaves_out_only_hunks_that_are_the_same_throughout(session):
    def diff(second):
        hunks = (
            f"@@ -{n},0 +{n},36 @@\n" + re.sub(r"(?m)^(?=.)", f"+{n} ", text) for n, text in ((1, report()), second)
        )
        return "diff --git a/stock b/stock\n--- a/stock\n+++ b/stock\n" + "".join(hunks)

    session.compact(diff((90, report())), command="git diff")
    view = session.compact(diff((90, report(20))), command="git diff").text
    assert "+++ b/stock" in view and view.count("\n+1 ") == 0 and view.count("\n+90 ") == 36


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_second_view_keeps_the_promises_and_is_no_longer(path):
    def twice():
        engine = Engine(MemoryStore())
        session = Session(engine)
        return engine, *(session.compact(read(path), arguments={"path": path.name}) for _ in range(2))

    engine, first, second = twice()
    assert first.text == engine.compact(read(path), arguments={"path": path.name}).text
    assert second.report.tokens_out <= first.report.tokens_out and twice()[2].text == second.text
    assert not any(step.failed for step in second.report.steps)
    if second.lossy:
        assert_all_is_shown_or_marked(second, engine.retrieve(second.token).text)


def test_a_saved_memory_has_no_text_and_nothing_of_a_secret(engine):
    def saved(secret):
        memory = Memory()
        session = resumed(engine, memory, skim_reads=False)
        for call in ({"command": f"./stock {secret}"}, {"command": "cat a"}, {"command": "cat a b"}):
            session.compact(f"{report()}token {secret}\n{report(1)}", **call)
        return memory.to_bytes()

    assert b"apples" not in saved(SECRET)
    assert set(re.findall(rb'"(\w+)"', saved(SECRET))) == set(re.findall(rb'"(\w+)"', saved(SECRET[:-1] + "7")))
    assert resumed(engine, Memory.from_bytes(saved(SECRET)), skim_reads=False).compact(report(), command="./b").lossy


def test_a_password_in_a_note_is_not_hashed_as_a_place(engine):
    memory = Memory()
    resumed(engine, memory, skim_reads=True, notes=[("user", "It uses postgres://app.rw:482913@db/x")])
    assert memory.to_bytes() == Memory().to_bytes()


def test_a_damaged_memory_is_an_empty_one():
    assert Memory.from_bytes(b"[3,{").to_bytes() == Memory().to_bytes()


def test_a_note_needs_a_known_role(session):
    with pytest.raises(InputError, match='"user" or "agent"'):
        session.note("hello", role="system")
