import json
import os
import shutil
import sys
from pathlib import Path

import platformdirs
import pytest
from click.testing import CliRunner

from tests.host.proxy.wire import LOG
from tinyjuice import InputError, parse_footer
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.hook.answers import answer
from tinyjuice_mcp.hook.rewrite import rewritten_input
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.tools.dispatch import call_tool

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses modes, or deletes the working folder")


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def other(tmp_path):
    """Makes a caller that shares nothing with this process."""

    def make(name, **variables):
        folders = {folder: tmp_path.resolve() / name / folder for folder in ("working", "home", "config", "data")}
        for folder in folders.values():
            folder.mkdir(parents=True, exist_ok=True)
        return Caller(variables, folders)

    return make


def test_two_runtimes_have_their_own_config_rules_store_and_roots(other):
    profiles = {"first": "light", "second": "off"}
    runtimes = {}
    for name, profile in profiles.items():
        caller = other(name)
        save(caller.folder("config") / "config.toml", f"profile = '{profile}'")
        save(caller.folder("config") / "rules/a.toml", f"[{name}-user]\ncommands = ['mine']")
        save(caller.folder("working") / ".tinyjuice/rules/a.toml", f"[{name}-project]\ncommands = ['ours']")
        runtimes[name] = Runtime({}, caller)
    for name, runtime in runtimes.items():
        context = runtime.context()
        assert context.profile == profiles[name]
        assert context.engine.compact(LOG, command="mine").report.rule == f"{name}-user"
        assert list(context.catalogue.names_for(("ours",))) == [f"{name}-project"]
        assert context.store.path == runtime.caller.folder("data") / "store.db"
        assert context.workspace.roots == (runtime.caller.folder("working"),)
    token = runtimes["first"].store.put("kept by one").token
    assert token in runtimes["first"].store and token not in runtimes["second"].store


def test_relative_paths_and_the_tilde_are_the_callers(other):
    caller = other("first", TINYJUICE_CONFIG="mine.toml")
    working = caller.folder("working")
    save(working / "mine.toml", "profile = 'off'")
    (working / "kept").mkdir()
    context = Runtime({"root": ["src", "~/code"], "store": "kept"}, caller).context()
    assert context.profile == "off"
    assert context.workspace.roots == (working / "src", caller.folder("home") / "code")
    assert context.store.path == working / "kept/store.db"


def test_the_hook_stores_where_its_caller_says(other):
    caller = other("first", TINYJUICE_STORE="~/hook.db")
    event = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": LOG}}
    reply = json.loads(answer(event | {"hook_event_name": "PostToolUse"}, [], caller))
    token = parse_footer(reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"])
    assert token in Runtime({"store": str(caller.folder("home") / "hook.db")}).store
    assert token not in Runtime().store


@posix_only
def test_a_rewrite_follows_its_callers_path_and_permissions(other):
    allowed, denied, without = other("first", PATH="bin"), other("second", PATH="bin"), other("third", PATH="bin")
    for caller in (allowed, denied):
        save(caller.folder("working") / "bin/make", "").chmod(0o755)
    save(denied.folder("home") / ".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(make)"]}}))

    def is_rewritten(caller):
        event = {"tool_input": {"command": "make"}, "cwd": str(caller.folder("working"))}
        return rewritten_input(event, [["make"]], caller) is not None

    assert list(map(is_rewritten, (allowed, denied, without))) == [True, False, False]


def test_this_process_has_the_folders_of_platformdirs(caller):
    assert caller.folder("config") == platformdirs.user_config_path("tinyjuice", appauthor=False)
    assert caller.folder("data") == platformdirs.user_data_path("tinyjuice", appauthor=False)


@pytest.mark.parametrize("path", ["~", "~/", "~/a/b", "~//a", "./~/a", "a/~", "~root/a", "~no-such-user/a", "", "/a"])
def test_a_tilde_is_read_as_python_reads_it(caller, path):
    assert caller.expanded(path) == Path(os.path.expanduser(path))  # noqa: PTH111


@posix_only
def test_only_what_needs_a_deleted_working_folder_fails(root, monkeypatch):
    monkeypatch.chdir(root)
    root.rmdir()
    for arguments in (["install", "cursor"], ["uninstall", "cursor"], ["store", "ls"], ["compact"]):
        assert CliRunner().invoke(cli, arguments, input="ok").exit_code == 0
    assert Runtime().context().workspace.roots == ()
    assert "working folder cannot be found" in CliRunner().invoke(cli, ["install", "cursor", "--project"]).output


@posix_only
@pytest.mark.parametrize("roots", [[], ["."]])
def test_a_server_follows_its_working_folder_and_never_makes_it_again(root, monkeypatch, roots):
    save(root / "a.txt", "here")
    monkeypatch.chdir(root)
    runtime = Runtime({"root": roots, "store": "kept/store.db"})
    token = runtime.store.put("stored").token

    def call(tool, **arguments):
        return call_tool(runtime, runtime.context(), tool, arguments).text

    renamed = root.rename(root.with_name("renamed"))
    assert (call("file_read", path="a.txt"), call("tokenjuice_retrieve", token=token)) == ("here", "stored")
    shutil.rmtree(renamed)
    assert "No project folder" in call("file_read", path="a.txt")
    assert not root.exists() and not renamed.exists()


def test_a_relative_store_is_named_as_it_was_given(root, monkeypatch):
    monkeypatch.chdir(root)
    assert CliRunner().invoke(cli, ["store", "ls", "--store", "mine.db"]).output.endswith(" in mine.db\n")


def test_only_what_needs_a_missing_home_fails(root, monkeypatch):
    def no_home(*_, **__):
        raise RuntimeError

    monkeypatch.setattr(Path, "home", no_home)
    monkeypatch.setattr(platformdirs, "user_data_path", no_home)
    monkeypatch.chdir(root)
    assert Runtime({"store": "memory"}).context().workspace.roots == (root.resolve(),)
    with pytest.raises(InputError, match="data folder cannot be found"):
        Runtime().context()
    assert "home folder in" in CliRunner().invoke(cli, ["install", "codex"]).output


def test_the_bearer_token_is_left_in_no_variables(monkeypatch):
    served = []
    monkeypatch.setenv("TINYJUICE_HTTP_TOKEN", "sesame")
    monkeypatch.setattr("uvicorn.run", lambda *_, **__: None)
    monkeypatch.setattr("tinyjuice_mcp.server.http.http_app", lambda *given: served.extend(given))
    CliRunner().invoke(cli, ["serve", "--http", "--store", "memory"])
    runtime, *_, token = served
    assert token == "sesame"
    assert "TINYJUICE_HTTP_TOKEN" not in {*os.environ, *runtime.caller.variables}


def test_tools_use_the_callers_home_and_variables(tmp_path):
    (tmp_path / "notes.txt").write_text("kept at home\n")
    process = Caller.of_this_process()
    caller = Caller(process.variables | {"FLAVOUR": "lime"}, process.folders | {"home": tmp_path})
    runtime = Runtime({"root": [str(tmp_path)], "store": "memory", "allow_shell": True}, caller)
    assert call_tool(runtime, runtime.context(), "file_read", {"path": "~/notes.txt"}).text == "kept at home\n"
    assert call_tool(runtime, runtime.context(), "shell", {"command": "echo $FLAVOUR"}).text == "lime\n"
