import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.host.proxy.wire import ERROR, LOG, TINYJUICE
from tinyjuice import parse_footer
from tinyjuice_mcp import hook
from tinyjuice_mcp.hook import answers, asking, channel, listening
from tinyjuice_mcp.hook.asking import ask_a_server
from tinyjuice_mcp.hook.listening import answering_hooks
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.caller import Caller

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Python has no Unix sockets there")

EVENT = {
    "hook_event_name": "PostToolUse",
    "tool_name": "Bash",
    "tool_input": {"command": "make"},
    "tool_response": {"stdout": LOG, "stderr": ""},
}


def view_in(output):
    return json.loads(output)["hookSpecificOutput"]["updatedToolOutput"]["stdout"]


@pytest.fixture
def folder(home):
    folder = Path(channel.folder_of_servers(str(home)))
    folder.mkdir(mode=0o700, parents=True)
    return folder


@contextmanager
def silent_server(path):
    with socket.socket(socket.AF_UNIX) as listener:
        with channel.address_of(str(path)) as address:
            listener.bind(address)
        listener.listen()
        yield listener


@pytest.mark.anyio
async def test_a_real_server_answers_for_a_hook_that_loads_no_engine(folder, root):
    server = StdioServerParameters(command=TINYJUICE[0], args=[*TINYJUICE[1:], "serve"], env=dict(os.environ))
    async with Client(server) as client:
        command = [TINYJUICE[0], "-X", "importtime", *TINYJUICE[1:], "hook"]
        run = subprocess.run(command, input=json.dumps(EVENT), capture_output=True, text=True, check=True, cwd=root)
        assert not {line.split()[-1] for line in run.stderr.splitlines()} & {"tinyjuice", "click", "pydantic"}
        token = parse_footer(view_in(run.stdout))
        found = await client.call_tool("tokenjuice_retrieve", {"token": token, "pattern": "error"})
        assert ERROR in found.content[0].text
    assert run.stdout == answers.answer(EVENT, [], Caller.of_this_process()) + "\n"


@pytest.mark.parametrize("variable", ["TINYJUICE_STORE", *["XDG_DATA_HOME"] * (sys.platform == "linux")])
def test_the_hooks_own_store_holds_the_original(caller, monkeypatch, tmp_path, variable):
    with answering_hooks(caller):
        monkeypatch.setenv(variable, str(tmp_path))
        token = parse_footer(view_in(ask_a_server(EVENT, [])))
    assert token in Runtime.of_variables(Caller.of_this_process()).store
    assert token not in Runtime(caller=caller).store


def test_the_hooks_folder_and_arguments_travel(caller, monkeypatch, root):
    monkeypatch.setattr(answers, "answer", lambda event, argv, caller: f"{argv} {caller.folders['working']}")
    monkeypatch.chdir(root)
    with answering_hooks(caller):
        assert ask_a_server({}, ["--rewrite", "make"]) == f"['--rewrite', 'make'] {root.resolve()}"


def test_each_of_several_servers_serves_and_clears_up(caller, folder):
    with answering_hooks(caller):
        with answering_hooks(caller):
            assert [path.stat().st_mode & 0o077 for path in folder.iterdir()] == [0, 0]
        assert ERROR in view_in(ask_a_server(EVENT, []))
    assert ask_a_server(EVENT, []) is None and not list(folder.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a short name for an open folder")
def test_a_home_too_long_for_an_address(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / ("long" * 30)))
    with answering_hooks(Caller.of_this_process()):
        assert ERROR in view_in(ask_a_server(EVENT, []))


def test_a_killed_servers_socket_is_removed(caller, folder):
    for prefix in (channel.installation(), "older-"):
        with silent_server(folder / f"{prefix}killed"):
            pass
    assert ask_a_server(EVENT, []) is None
    assert [path.name for path in folder.iterdir()] == ["older-killed"]
    with answering_hooks(caller):
        assert not (folder / "older-killed").exists()


def test_a_stopped_server_is_sent_nothing_and_asked_last(caller, folder):
    path = folder / f"{channel.installation()}stopped"
    with answering_hooks(caller), silent_server(path) as listener:
        os.utime(path, (2**31, 2**31))
        assert ERROR in view_in(ask_a_server(EVENT, []))
        with listener.accept()[0] as connection:
            assert connection.recv(1) == b""
        assert asking._sockets()[-1] == str(path)


@pytest.mark.parametrize("hangs", [True, False])
def test_a_server_that_hangs_or_fails_at_work_is_left_and_its_memory_is_not_used(caller, monkeypatch, hangs):
    released = threading.Event()

    def answer(event, argv, caller):
        if threading.current_thread() is not threading.main_thread():
            released.wait(30 if hangs else 0)
            raise KeyError
        return f"by the hook, for {event.get('session_id')}"

    monkeypatch.setattr(answers, "answer", answer)
    monkeypatch.setattr(asking, "_ANSWER_SECONDS", 0.05)
    with answering_hooks(caller):
        assert hook._answer(EVENT | {"session_id": "a"}, []) == "by the hook, for None"
        released.set()


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (asking, "installation", lambda: "another-"),
        (listening, "_has_source_changed", lambda since: True),
        (listening, "identity_of", lambda folder: [0, 0]),
    ],
)
def test_a_server_that_would_answer_differently_does_not_answer(caller, monkeypatch, module, name, value):
    monkeypatch.setattr(module, name, value)
    with answering_hooks(caller):
        assert ask_a_server(EVENT, []) is None


def test_an_edit_to_loaded_source_is_noticed():
    assert listening._has_source_changed(since=Path(hook.__file__).stat().st_mtime - 1)


def test_a_folder_that_others_can_enter_is_not_used(caller, folder):
    with answering_hooks(caller):
        folder.chmod(0o755)
        assert ask_a_server(EVENT, []) is None
    with answering_hooks(caller):
        assert not list(folder.iterdir())
