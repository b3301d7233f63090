import json
import os
import shlex
import sqlite3
import sys

import pytest
from click.testing import CliRunner

from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.doctor import installation
from tinyjuice_mcp.installers.hosts import HOSTS
from tinyjuice_mcp.installers.writing import is_root
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import launcher

SERVE = ["-m", "tinyjuice_mcp", "serve"]

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="reads repair commands as a POSIX shell would")


@pytest.fixture(autouse=True)
def in_project(root, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.setenv("EDITOR", "edit")


@pytest.fixture
def started(monkeypatch):
    """Stands in for the trials, where a test is about something else."""
    commands = []
    monkeypatch.setattr(installation, "try_server", lambda argv, _: commands.append(argv) or "answered")
    monkeypatch.setattr(installation, "try_hook", lambda host, argv, _: commands.append(argv) or "answered")
    return commands


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def repairs(*arguments):
    result = run("doctor", *arguments)
    found = [shlex.split(line.partition("repair:")[2]) for line in result.output.splitlines() if "repair:" in line]
    assert len(found) == sum(line.startswith("problem") for line in result.output.splitlines())
    assert result.exit_code == bool(found)
    return found


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def configure(host, project=None, **entry):
    return save(HOSTS[host].file(project, Caller.of_this_process()), json.dumps({"mcpServers": {"tinyjuice": entry}}))


def test_a_hook_that_sees_no_reads_is_healthy_but_is_told_how_to(home, started):
    run("install", "claude-code", "--hook")
    path = home / ".claude/settings.json"
    save(path, path.read_text().replace("|Read|WebFetch", ""))
    assert repairs() == [] and "install claude-code --hook" in run("doctor").output
    run("install", "claude-code", "--hook")
    assert "--hook" not in run("doctor").output


def test_a_fresh_install_is_healthy_and_the_statistics_stay_empty():
    run("install", "claude-code", "--hook")
    result = run("doctor")
    assert result.exit_code == 0, result.output
    assert "compacted a log and retrieved from it" in result.output
    assert "claude-code PostToolUse hook: ran and compacted a log" in result.output
    assert Runtime().ledger.calls() == []


@pytest.mark.parametrize(("host", "event"), [("codex", "PostToolUse"), ("gemini", "AfterTool")])
def test_each_hosts_hook_is_run_on_its_own_event(monkeypatch, host, event):
    monkeypatch.setattr(installation, "try_server", lambda argv, _: "answered")
    run("install", host, "--hook", "--skim-reads", "--project")
    result = run("doctor")
    assert result.exit_code == 0, result.output
    assert f"{host} {event} hook (project): ran and compacted a log" in result.output


def test_codex_needs_its_hook_trusted_and_hooks_on(started, home):
    run("install", "codex", "--hook")
    config = home / ".codex/config.toml"
    assert "type /hooks" in run("doctor").output
    save(
        config, config.read_text() + f'[hooks.state."{home}/.codex/hooks.json:post_tool_use:0:0"]\ntrusted_hash = "a"\n'
    )
    assert "type /hooks" not in run("doctor").output
    save(config, config.read_text() + "[features]\nhooks = false\n")
    assert repairs() == [["edit", str(config)]]


def test_gemini_needs_hooks_on_and_its_one_file_is_blamed_once(started, home):
    path = save(home / ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}')
    run("install", "gemini", "--hook")
    assert repairs() == [["edit", str(path)]]
    save(path, path.read_text()[:-5])
    assert repairs() == [["edit", str(path)]]


def test_a_server_that_dies_is_quoted(root):
    program = save(root / "tinyjuice", "#!/bin/sh\necho no module named mcp >&2")
    program.chmod(0o755)
    configure("cursor", command=str(program), args=["serve"])
    output = run("doctor").output
    assert "the server did not answer: no module named mcp\n        repair: tinyjuice install cursor\n" in output


@pytest.mark.parametrize("fault", ["nothing", "moved", "moved hook", "lost root", "no root", "hook alone"])
def test_each_repair_command_mends_its_problem(started, home, root, fault):
    hooks = {"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "/gone/tinyjuice hook"}]}]}}
    if fault == "moved":
        configure("gemini", command="/gone/tinyjuice", args=["serve"])
    elif fault == "moved hook":
        run("install", "claude-code")
        save(home / ".claude/settings.json", json.dumps(hooks))
    elif fault == "lost root":
        (root / "old").mkdir()
        run("install", "codex", "--root", "old", "--allow-shell")
        (root / "old").rmdir()
    elif fault == "no root":
        run("install", "claude-desktop")
    elif fault == "hook alone":
        run("install", "claude-code", "--hook")
        (home / ".claude.json").unlink()
    ((program, *arguments),) = repairs()
    assert program == "tinyjuice"
    assert ("--allow-shell" in arguments) == (fault == "lost root")
    run(*arguments)
    assert repairs() == []


def test_broken_files_are_named(started, config_file):
    path = save(HOSTS["cursor"].file(None, Caller.of_this_process()), '{"mcpServers": {"tinyjuice": ')
    assert repairs() == [["edit", str(path)]]
    configure("cursor", command="tinyjuice-mcp", env=["A=b"])
    assert repairs() == [["edit", str(path)]]
    save(config_file, "profil = 'off'")
    assert repairs() == [["edit", str(config_file)]]
    assert "unknown key profil" in run("doctor").output


def test_a_store_that_cannot_be_used(started, caller):
    run("install", "cursor")
    store = caller.folder("data") / "store.db"
    store.parent.mkdir(parents=True)
    database = sqlite3.connect(store)
    database.execute("CREATE TABLE theirs (x)")
    database.close()
    assert repairs() == [["mv", str(store), f"{store}.old"]]


def test_a_projects_own_command_starts_only_when_asked(started, root):
    configure("cursor", root, command=sys.executable, args=SERVE)
    assert repairs() == [["tinyjuice", "doctor", "cursor", "--project"]]
    assert started == []
    assert repairs("cursor", "--project") == []
    assert started == [[sys.executable, *SERVE]]
    run("install", "cursor", "--project")
    assert repairs() == []


def test_a_variable_before_the_hook_is_no_fault(started, home):
    run("install", "claude-code", "--hook")
    path = home / ".claude/settings.json"
    path.write_text(path.read_text().replace('"command": "', '"command": "TINYJUICE_PROFILE=light '))
    assert repairs() == []
    assert started[-1] == [*launcher(), "hook"]


@pytest.mark.parametrize("own", [{"args": [*SERVE, "--store=memory"]}, {"env": {"TINYJUICE_STORE": "~/other.db"}}])
def test_a_hook_whose_tokens_the_server_could_not_retrieve(started, own, config_file):
    run("install", "claude-code", "--hook")
    configure("claude-code", command=sys.executable, **{"args": SERVE} | own)
    assert repairs() == [["edit", str(config_file)]]
    assert "the server cannot retrieve from its store" in run("doctor").output


def test_a_rule_file_that_is_skipped(started, root):
    run("install", "cursor")
    path = save(root / ".tinyjuice/rules/ours.toml", "[build]\nfailures = ['x']")
    assert repairs() == [["edit", str(path)]]


def test_the_users_own_entries_are_not_started_or_offered_to_install(started, home):
    path = configure("claude-code", command=sys.executable, args=["theirs.py"])
    assert repairs() == [["edit", str(path)]]
    assert "another server has the name" in run("doctor").output

    configure("claude-code", command="sh", args=["-c", "/old/tinyjuice serve"])
    hook = {"type": "command", "command": f"{sys.executable} audit.py && /old/tinyjuice hook"}
    save(home / ".claude/settings.json", json.dumps({"hooks": {"PostToolUse": [{"hooks": [hook]}]}}))
    assert repairs() == []
    assert run("doctor").output.count("was not started") == 2
    assert started == []


def test_a_wrapper_is_tried_and_is_the_users_to_mend(started):
    configure("cursor", command="env", args=["A=b", *launcher(), "serve"])
    assert repairs() == []
    assert started == [["env", "A=b", *launcher(), "serve"]]
    path = configure("cursor", command="/gone/sandbox", args=[*launcher(), "serve"])
    assert repairs() == [["edit", str(path)]]


@pytest.mark.skipif(not is_root(), reason="gives a folder to another user")
def test_root_leaves_nothing_of_its_own_in_another_users_home(started, home):
    os.chown(home, 1234, 5678)
    run("install", "cursor")
    assert repairs() == []
    assert {path.stat().st_uid for path in home.rglob("*")} == {1234}
