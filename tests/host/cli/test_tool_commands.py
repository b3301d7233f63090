import click
import pytest
from click.testing import CliRunner

from tests.test_surface import commands
from tinyjuice import parse_footer
from tinyjuice_mcp.cli import cli

CODE = "".join(f"def step_{n}(value):\n    value += {n}\n    value *= 2\n    return value\n\n\n" for n in range(60))


@pytest.fixture
def run(root, monkeypatch):
    (root / "steps.py").write_text(CODE)
    monkeypatch.chdir(root)
    return lambda *words: CliRunner().invoke(cli, words)


def test_a_twin_prints_the_tools_own_text(run, call):
    assert (
        run("read", "steps.py", "--symbol", "step_7").stdout
        == call("file_read", path="steps.py", symbols=["step_7"]).text
    )
    assert run("search", "step_7").stdout == call("search_read", query="step_7").text


def test_a_commands_error_is_masked(run):
    secret = "ghp_" + "aB3dE6gH9" * 4
    for words in (["read", secret], ["compact", secret]):
        result = run(*words)
        assert "[REDACTED:github-token]" in result.stderr
        assert secret not in result.output


def test_a_token_outlives_its_command(run):
    view = run("read", "steps.py", "--mode", "stub")
    assert (view.stderr, run("retrieve", parse_footer(view.stdout)).stdout) == ("", CODE)


def test_a_token_in_memory_is_said_to_end(run):
    assert "ends with this command" in run("read", "steps.py", "--mode", "stub", "--store", "memory").stderr
    assert run("read", "steps.py", "--store", "memory").stderr == ""


@pytest.mark.parametrize("words", [("read", "~nobody-at-all/a.py"), ("fetch", "file:///steps.py")])
def test_a_failure_is_a_message_and_exit_1(run, words):
    result = run(*words)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ") and "fault" not in result.stderr


def test_every_option_has_help():
    options = [
        (path, each) for path, command in commands() for each in command.params if isinstance(each, click.Option)
    ]
    assert [(path, each.name) for path, each in options if not each.help and not each.hidden] == []
