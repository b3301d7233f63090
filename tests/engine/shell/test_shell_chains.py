"""Chains of commands, on captured output."""

import re
from pathlib import Path

import pytest

from tinyjuice.shell.echoes import echoed_lines
from tinyjuice.text.tokens import count_tokens

FIXTURES = Path(__file__).parents[3] / "fixtures"
PASS, FAIL, STATUS = (
    (FIXTURES / "commands" / name).read_text()
    for name in ("pytest/pass.txt", "pytest/fail-twelve.txt", "git-status/conflict.txt")
)
LINT = "All checks passed!\n"
PASSED_VERBOSELY = "".join(f"tests/test_cart.py::test_total[{n}] PASSED [{n:3}%]\n" for n in range(100)) + PASS
VERDICT = FAIL.splitlines()[-1]


def test_a_chain_that_passed_shows_each_parts_verdict(engine):
    result = engine.compact(LINT + PASSED_VERBOSELY, command="ruff check . && pytest -v", exit_code=0)
    assert result.report.rule == "ruff+pytest"
    assert LINT in result.text and PASS.splitlines()[-1] in result.text
    assert "PASSED" not in result.text


@pytest.mark.parametrize(
    "command", ["pytest -v || true", "pytest -v | tee log", "pytest -v 2>&1 | cat", "# all of them\npytest -v; true"]
)
def test_a_failure_behind_exit_0_is_shown(engine, command):
    result = engine.compact(PASSED_VERBOSELY + FAIL, command=command, exit_code=0)
    failed = [line.split()[1] for line in FAIL.splitlines() if line.startswith("FAILED")]
    assert result.lossy and VERDICT in result.text
    assert failed and all(name.rpartition("::")[2] in result.text for name in failed)


def test_an_error_behind_exit_0_is_not_taken_for_a_pass(engine):
    error = "error: could not write the report\n  the folder out/ is read-only\n  while running the last step\n"
    text = PASSED_VERBOSELY + error + "".join(f"  step {name} was undone\n" for name in "abcdefg")
    assert "step g was undone" in engine.compact(text, command="pytest -v || true", exit_code=0).text


def test_a_pass_does_not_stand_for_what_another_part_printed(engine):
    view = engine.compact(STATUS + PASSED_VERBOSELY, command="git status && pytest -v", exit_code=0).text
    assert "test_total[50]" not in view
    assert [line for line in STATUS.splitlines() if line.startswith("\t") and line not in view] == []


def test_lines_that_grep_picked_are_not_routine_of_a_pass(engine):
    picked = "".join(f"ok  \tshop/{name}\t0.{len(name)}s\n" for name in (chr(97 + n) * (n + 3) for n in range(26)))
    view = engine.compact(picked, command="go test ./... | grep ^ok", exit_code=0).text
    assert all(line.split()[1].removeprefix("shop/") in view for line in picked.splitlines())


@pytest.mark.parametrize(
    ("command", "sample"),
    [
        ("pytest -v", "commands/pytest/fail-twelve.txt"),
        ("git diff", "samples/diff/engine.diff"),
        ("find .", "samples/listing/find.txt"),
        ("grep -rn def .", "samples/matches/grep.txt"),
    ],
)
@pytest.mark.parametrize(("echo", "printed"), [('echo "exit=$?"', "exit=3"), ("echo $?", "3"), ("echo DONE", "DONE")])
def test_what_a_trailing_echo_prints_survives(engine, command, sample, echo, printed):
    text = (FIXTURES / sample).read_text() + printed + "\n"
    result = engine.compact(text, command=f"{command}; {echo}", exit_code=0, max_tokens=300)
    assert result.lossy and printed in result.text.split("\n")


def test_an_echo_survives_a_pass(engine):
    text = f"== tests ==\n{PASSED_VERBOSELY}ready to ship\n"
    result = engine.compact(text, command="echo '== tests ==' && pytest -v && echo ready to ship", exit_code=0)
    assert result.lossy and {"== tests ==", "ready to ship"} <= set(result.text.split("\n"))


@pytest.mark.parametrize(
    ("echo", "found"),
    [(("echo", "-e", r"a\nexit: $code"), [0, 2]), (("printf", r"took %ds\n", "3"), [1]), (("echo", "*.py"), [2])],
)
def test_echoed_lines(echo, found):
    assert echoed_lines([echo], ["a", "took 3s", "exit: 1", ""]) == found


def test_a_listing_does_not_swallow_the_next_parts_answer(engine):
    answer = "./src/cart.py:class Cart:"
    folders = "".join(f"./part{n}:\n" + "".join(f"file_{n}_{m}.py\n" for m in range(20)) + "\n" for n in range(60))
    assert answer in engine.compact(f"{folders}{answer}\n", command="ls -R && grep -r 'class Cart' .").text


@pytest.mark.parametrize(("command", "before"), [("git status && git diff", STATUS), ("pytest; git diff", FAIL)])
def test_a_diff_after_other_output_is_still_a_diff(engine, command, before):
    diff = (FIXTURES / "samples/diff/engine.diff").read_text()
    result = engine.compact(before + diff, command=command, exit_code=0, max_tokens=count_tokens(diff) // 2)
    assert result.report.kind == "diff" and before.strip().splitlines()[-1] in result.text
    assert all(f"=== {path} " in result.text for path in re.findall(r"(?m)^\+\+\+ b/(.*)", diff))


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("cp nope o; pytest -v", "cp: cannot stat 'nope': No such file or directory"),
        ("sed -i s/a/b f; pytest -v", "sed: -e expression #1, char 5: unterminated `s' command"),
        ("cd nope; pytest -v", "bash: line 1: cd: nope: No such file or directory"),
        ("false; echo $?; pytest -v", "1"),
    ],
)
def test_a_pass_does_not_hide_that_an_earlier_step_failed(engine, command, printed):
    result = engine.compact(f"{printed}\n{PASSED_VERBOSELY}", command=command, exit_code=0)
    assert result.lossy and printed in result.text.split("\n")


@pytest.mark.parametrize(("echo", "printed"), [("*.py", "cart.py tax.py"), ("PATH=$PATH", "PATH=" + "/bin:" * 70)])
def test_an_echo_that_the_shell_expands_survives(engine, echo, printed):
    assert printed in engine.compact(f"{PASSED_VERBOSELY}{printed}\n", command=f"pytest -v; echo {echo}").text
