"""A run's view says each thing once, and the right thing: copies, quoted source, long titles and forgiven steps."""

import re
from pathlib import Path

import pytest

from tinyjuice import Session

RUNS = Path(__file__).parents[3] / "fixtures/runs"


def captured(name):
    return (RUNS / f"{name}.txt").read_text()


def chatter(count):
    return "".join(
        f"{'abcdefg'[n % 7] * (n % 11 + 2)} went to {'hijklmnop'[n % 9] * (n % 13 + 2)}\n" for n in range(count)
    )


def travis(*steps):
    return "".join(f'$ {run}\n{output}The command "{run}" exited with {code}.\n' for run, output, code in steps)


@pytest.mark.parametrize(
    ("name", "command", "counts"),
    [
        ("gcc-header", "make", {"util.h:4:12": 1, "int spare;": 1, "In file included": 1, "variable ‘left’": 4}),
        ("maven-twice", "mvn compile", {"[3,20]": 1, "[4,20]": 1, "[5,20]": 1, "variable missing": 2}),
        ("tsc-projects", "tsc -b", {"rate.ts(1,14)": 1, "Types of property": 1, "i.ts(1,51)": 3, "    Type 'n": 1}),
        ("jest-summary", "jest", {"● cart › adds": 1, "Received: 3": 1, "FAIL j/tax": 1, "4 failed": 1}),
    ],
)
@pytest.mark.parametrize("has_command", [True, False])
def test_a_finding_that_is_printed_twice_is_shown_once(engine, name, command, counts, has_command):
    view = engine.compact(captured(name), command=command if has_command else "", exit_code=1).text
    assert {each: view.count(each) for each in counts} == counts
    assert " repeated]" in view


def test_copies_take_no_room_in_a_ci_job(engine):
    view = engine.compact(travis(("make", chatter(900), 0), ("mvn", captured("maven-twice"), 1)), exit_code=1).text
    assert [view.count(place) for place in ("[3,20]", "[4,20]", "[5,20]")] == [1, 1, 1]


MSBUILD = "".join(
    f"/srv/shop/Cart.cs({n},9): error CS0103: The name 'tax' does not exist in this context [/srv/shop/a.csproj]\n"
    for n in range(5)
)
JAVAC = "".join(f"/srv/shop/Cart.java:{n}: error: ';' expected\nint total{n} = price\n           ^\n" for n in range(9))
GRADLE = "FAILURE: Build failed.\n\n* What went wrong:\n> Compilation failed; see the compiler output below.\n"


@pytest.mark.parametrize(
    ("text", "part", "count"),
    [
        (f"{MSBUILD}\nBuild FAILED.\n\n{MSBUILD}    0 Warning(s)\n    5 Error(s)\n", "CS0103", 5),
        (f"{JAVAC}9 errors\n\n{GRADLE}{re.sub('(?m)^(?=.)', '  ', JAVAC)}\nBUILD FAILED in 2s\n", "= price", 9),
    ],
    ids=["msbuild", "gradle"],
)
def test_a_closing_summary_adds_no_copies(engine, text, part, count):
    """Both are written, not captured."""
    assert engine.compact(text, exit_code=1).text.count(part) == count


def test_one_line_under_two_tests_or_in_two_packages_is_no_copy(engine):
    error = f"src/a.ts(1,1): error TS2322: {'the price is not a number, ' * 6}\n"
    for text in (
        f"--- FAIL: TestA (0s)\n    {error}--- FAIL: TestB (0s)\n    {error}",
        f"web:tsc: {error}api:tsc: {error}",
    ):
        assert engine.compact(chatter(900) + text, exit_code=1).text.count(error) == 2


FAILING_STATEMENT = (
    '>       assert price(\n            "tea",\n        ) == wanted\nE       AssertionError: assert 4 == 3\n'
)


@pytest.mark.parametrize("max_tokens", [None, 300, 2000])
@pytest.mark.parametrize("command", ["", "pytest -l"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_traceback_keeps_what_failed_and_not_what_passed(engine, command, max_tokens, line_end):
    text = captured("pytest-locals").replace("\n", line_end)
    view = engine.compact(text, command=command, max_tokens=max_tokens, exit_code=1).text
    assert all(part in view for part in (FAILING_STATEMENT, "wanted     = 3", "test_long.py:101"))
    assert not re.search(r"item\d|TypeError|once was wrong|error line", view)
    assert len([line for line in view.split("\n") if line]) <= 20


def test_no_scrap_of_passing_source_is_in_a_rerun_or_a_ci_job(engine):
    session, text = Session(engine), captured("pytest-locals")
    views = [session.compact(text, command="pytest", exit_code=1, max_tokens=600).text for _ in range(2)]
    views.append(engine.compact(travis(("make", chatter(900), 0), ("pytest", text, 1)), exit_code=1).text)
    assert all("assert 4 == 3" in view and not re.search(r"item\d|TypeError", view) for view in views)


@pytest.mark.parametrize("max_tokens", range(250, 500, 50))
def test_a_statement_is_shown_whole_or_not_at_all_and_a_docstring_is_no_message(engine, max_tokens):
    view = engine.compact(captured("pytest-cart"), exit_code=1, max_tokens=max_tokens).text
    assert len({part in view for part in ("rate = max(", 'lookup(table, "fr")', "\n        )\n")}) == 1
    assert "KeyError: 'fr'" in view and "if the key is empty" not in view


@pytest.mark.parametrize("max_tokens", range(200, 1100, 100))
def test_each_mocha_failure_that_is_shown_has_its_whole_title_and_its_message(engine, max_tokens):
    text = captured("mocha-nested")
    reports = dict(re.findall(r"(?ms)^  (\d+)\) (.*?Error[^\n]*)", text))
    view = engine.compact(text, command="mocha", exit_code=12, max_tokens=max_tokens).text
    shown = re.findall(r"(?m)^  (\d+)\) ", view)
    assert len(reports) == 12 and len(set(shown)) == len(shown) >= max_tokens // 100 - 1
    assert all(f"  {number}) {reports[number]}" in view for number in shown)
    assert view.count("Error") == len(shown) and ") has no total" not in view


def test_mochas_list_names_the_failures_when_its_reports_are_cut_off(engine):
    text = captured("mocha-nested").partition("  6 passing")[0] + chatter(900)
    assert len(re.findall(r"(?m)^ +\d+\) ", engine.compact(text, exit_code=1).text)) == 12


@pytest.mark.parametrize("last_code", [0, 1])
def test_a_step_that_counts_failures_shows_them_though_it_passed(engine, last_code):
    last_output = chatter(300) + "fatal: the upload was refused\n" * last_code
    text = travis(
        ("npm test", captured("mocha-nested"), 0), ("make docs", chatter(900), 0), ("./ship", last_output, last_code)
    )
    view = engine.compact(text, exit_code=last_code).text
    assert "12 failing" in view and len(re.findall(r"(?m)^  \d+\) ", view)) == 12 and "Stock is over its limit" in view
    if last_code:
        assert "the upload was refused" in view and '"npm test" exited with 0' in view


def test_the_step_that_failed_comes_before_one_that_was_forgiven(engine):
    text = travis(("npm test", captured("mocha-nested"), 0), ("./ship", f"fatal: no such bucket\n{chatter(9)}", 1))
    assert "fatal: no such bucket" in engine.compact(text, exit_code=1, max_tokens=300).text


@pytest.mark.parametrize("command", ["npm test", "npm test || true", ""])
def test_exit_code_0_does_not_hide_the_failures_that_a_run_counts(engine, command):
    view = engine.compact(captured("mocha-nested") + chatter(900), command=command, exit_code=0).text
    assert "12 failing" in view and len(re.findall(r"(?m)^  \d+\) ", view)) == 12


def go_run(passing, *, fails):
    tests = [(f"TestPart{n}", "PASS", f"opened the cart of customer {n} " * 6) for n in range(passing)]
    tests += [("TestTotal", "FAIL", "total = 3, want 4")] * fails
    return "".join(
        f"=== RUN   {name}\n    a_test.go:7: {logged}\n--- {verdict}: {name} (0.00s)\n"
        for name, verdict, logged in tests
    )


def test_what_passing_tests_logged_is_left_out_beside_a_failure(engine):
    view = engine.compact(go_run(12, fails=True), command="go test -v", exit_code=1).text
    assert "=== RUN   TestTotal\n    a_test.go:7: total = 3, want 4" in view
    assert "opened the cart" not in view


def test_a_few_tests_that_pass_keep_what_they_logged(engine):
    text = go_run(5, fails=False)
    assert engine.compact(text, command="go test -v | head -40", exit_code=0).text.count("customer 3") == 6
