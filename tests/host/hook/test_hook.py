import io
import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.host.proxy.wire import ERROR, LOG, TINYJUICE
from tinyjuice import parse_footer
from tinyjuice_mcp.hook import main, scopes
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.locations import launcher

PREFIXES = ["make", "npm test", "npm run", "pytest", "cat", "grep", "alias-only", "./check.sh"]
RUN = shlex.join([launcher()[0].replace(os.sep, "/"), *launcher()[1:], "run", "--"])


@pytest.fixture
def hook(monkeypatch, capsys, root, tmp_path):
    monkeypatch.setattr(scopes, "_MANAGED_FOLDERS", {sys.platform: [tmp_path / "managed"]})
    monkeypatch.setattr(scopes, "_MANAGED_PREFERENCES", tmp_path / "preferences")

    def send(event, *, silent=False):
        sent = event if isinstance(event, bytes) else json.dumps({"cwd": str(root)} | event).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
        main([word for prefix in PREFIXES for word in ("--rewrite", prefix)])
        printed, complaint = capsys.readouterr()
        assert not (silent and complaint)
        return json.loads(printed) if printed else None

    return send


@pytest.fixture
def after(hook):
    def send(tool, response, **tool_input):
        event = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": tool_input}
        reply = hook(event | {"tool_response": response})
        return reply and reply["hookSpecificOutput"]["updatedToolOutput"]

    return send


@pytest.fixture
def before(hook, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name, path: None if name == "alias-only" else name)

    def send(command, event=(), **tool_input):
        tool_input["command"] = command
        reply = hook({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": tool_input, **dict(event)})
        if reply is None:
            return None
        rewritten = reply["hookSpecificOutput"]["updatedInput"]["command"]
        # Exactly this, so no permission is ever granted.
        output = {"hookEventName": "PreToolUse", "updatedInput": tool_input | {"command": rewritten}}
        assert reply == {"hookSpecificOutput": output}
        return rewritten

    return send


def bash(stdout=LOG, **fields):
    return {"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False} | fields


def stored(view):
    return Runtime().context().engine.retrieve(parse_footer(view)).text


def save(path, settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(settings if isinstance(settings, str) else json.dumps(settings), "utf-8-sig")


def test_bash_keeps_its_shape_and_the_original_outlives_the_hook(after):
    output = after("Bash", bash(stderr="Shell cwd was reset to /app", noOutputExpected=False), command="make -k")
    assert output == bash(output["stdout"], stderr="Shell cwd was reset to /app", noOutputExpected=False)
    assert ERROR in output["stdout"]
    assert stored(output["stdout"]) == LOG
    assert [call.tool for call in Runtime().ledger.calls()] == ["Bash"]


def test_a_long_stderr_joins_the_view(after):
    output = after("Bash", bash("done\n", stderr=LOG), command="make")
    assert (stored(output["stdout"]), output["stderr"]) == ("done\n[stderr]\n" + LOG, "")


def test_spilled_output_is_compacted_whole(after, tmp_path):
    spill = tmp_path / "output.txt"
    response = bash(LOG[:30_000], persistedOutputPath=str(spill), persistedOutputSize=len(LOG))
    assert after("Bash", response, command="make") is None
    spill.write_bytes(LOG.encode())
    output = after("Bash", response, command="make")
    assert output == bash(output["stdout"])
    assert stored(output["stdout"]) == LOG


def test_no_exit_code_is_claimed_that_the_host_did_not_give(after):
    assert "exit 0" in after("Bash", bash(), command="make")["stdout"]
    assert "exit 0" not in after("Bash", bash(returnCodeInterpretation="Files differ"), command="make")["stdout"]


def test_mcp_and_grep_keep_their_shapes(after):
    image = {"type": "image", "source": {"type": "base64", "data": "QUJD"}}
    view, kept = after("mcp__ci__logs", [{"type": "text", "text": LOG}, image])
    assert (stored(view["text"]), kept) == (LOG, image)
    assert stored(after("mcp__ci__logs", LOG)) == LOG
    matches = "".join(f"src/part{n // 90}.c:{n}:    count += weight_{n};\n" for n in range(900))
    output = after("Grep", {"mode": "content", "numFiles": 0, "filenames": [], "content": matches}, pattern="count")
    assert (stored(output.pop("content")), output) == (matches, {"mode": "content", "numFiles": 0, "filenames": []})


def test_text_that_a_server_wrapped_as_structured_content_is_read_as_text(after):
    view = after("mcp__ci__logs", json.dumps({"result": LOG}))
    assert ERROR in view
    assert stored(view) == LOG
    with_more = json.dumps({"log": LOG, "status": "failed"})
    assert stored(after("mcp__ci__logs", with_more)) == with_more


@pytest.mark.parametrize(
    ("tool", "response", "tool_input"),
    [
        ("mcp__tinyjuice__tokenjuice_retrieve", LOG, {}),
        ("mcp__git__tokenjuice_retrieve", [{"type": "text", "text": LOG}], {}),
        ("mcp__git__retrieve_tool_output", LOG, {}),
        ("Bash", bash(), {"command": "/opt/bin/tinyjuice retrieve 0123456789abcdef"}),
        ("mcp__tinyjuice__shell", LOG, {"command": "make", "raw": True}),
        ("mcp__files__read_file", LOG, {}),
        ("Read", {"type": "text", "file": {"content": LOG}}, {}),
        ("Bash", bash(), {"command": "cat build.log"}),
        ("Bash", bash(), {"command": "make", "run_in_background": True}),
        ("Bash", bash(backgroundTaskId="b1"), {"command": "npm run dev"}),
        ("Bash", bash(interrupted=True), {"command": "make"}),
        ("Bash", bash(isImage=True), {"command": "make"}),
        ("Bash", LOG, {"command": "make"}),
    ],
    ids=range(13),
)
def test_retrievals_exact_reads_and_unfinished_output_are_left_alone(after, tool, response, tool_input):
    assert after(tool, response, **tool_input) is None


@pytest.mark.parametrize("config", ['store = "memory"', 'profile = "off"', "not toml", 'store = "{folder}/file/s.db"'])
def test_without_a_lasting_store_or_good_settings_the_original_stays(after, tmp_path, monkeypatch, config):
    (tmp_path / "file").touch()
    save(tmp_path / "config.toml", config.format(folder=tmp_path.as_posix()))
    monkeypatch.setenv("TINYJUICE_CONFIG", str(tmp_path / "config.toml"))
    assert after("Bash", bash(), command="make") is None


@pytest.mark.parametrize(
    "sent", [b"", b"\xff{", b"[]", b"[" * 100_000, b'{"hook_event_name": "PreToolUse"}'], ids=range(5)
)
def test_a_bad_event_prints_nothing(hook, sent):
    assert hook(sent, silent=True) is None


@pytest.mark.parametrize("name_key", ["hook_event_name", "hookEventName"])
@pytest.mark.parametrize("name", ["PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "preToolUse"])
def test_events_of_other_hosts_and_shapes_pass_in_silence(hook, tmp_path, monkeypatch, name_key, name):
    save(tmp_path / "config.toml", "not toml")  # so an event that got as far as the settings would complain
    monkeypatch.setenv("TINYJUICE_CONFIG", str(tmp_path / "config.toml"))
    make = {"command": "make"}
    for fields in [
        {},
        {"tool_name": "editFiles", "tool_input": {"files": ["a.ts"]}, "tool_response": LOG},
        {"tool_name": "run_in_terminal", "tool_input": make, "tool_response": LOG},
        {"tool_name": "mcp_ci_logs", "tool_input": {}, "tool_response": LOG},
        {"tool_name": None, "tool_input": make, "tool_response": bash()},
        *({"tool_name": "Bash", "tool_input": each, "tool_response": bash()} for each in ({}, None, "make", [1])),
        {"tool_name": "Bash", "tool_input": {"command": ["make"]}, "tool_response": bash()},
        *(
            {"tool_name": "Bash", "tool_input": make, "cwd": None, "tool_response": each}
            for each in (LOG, [LOG], {"output": LOG}, bash([LOG]), bash(stderr=[1]), bash(persistedOutputPath=1))
        ),
        *({"tool_name": "Grep", "tool_response": each} for each in (LOG, {"mode": "content", "filenames": [LOG]})),
        {"tool_name": "mcp__ci__logs", "tool_input": "{}", "tool_response": LOG},
        {"tool_name": "mcp__ci__logs", "tool_response": {"log": LOG}},
    ]:
        assert hook({name_key: name} | fields, silent=True) is None


def test_a_fault_of_ours_is_still_reported(tmp_path, monkeypatch, capsys):
    save(tmp_path / "config.toml", "not toml")
    monkeypatch.setenv("TINYJUICE_CONFIG", str(tmp_path / "config.toml"))
    event = {"hook_event_name": "PostToolUse", "tool_name": "mcp__ci__logs", "tool_response": LOG}
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
    main([])
    assert "Run tinyjuice doctor" in capsys.readouterr().err


def test_a_host_that_drops_the_arguments_is_not_told_to_block():
    event = {"hook_event_name": "PostToolUse", "tool_name": "read_file", "tool_response": "x" * 200_000}
    run = subprocess.run(TINYJUICE, input=json.dumps(event), capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


@pytest.mark.parametrize("sent", [b"", b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'])
def test_no_arguments_and_no_event_is_a_usage_error_though_input_stays_open(sent):
    with subprocess.Popen(TINYJUICE, bufsize=0, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(sent)
        assert process.wait(30) == 2 and process.stderr.read().startswith(b"Usage: tinyjuice")


def test_short_output_loads_neither_the_engine_nor_click():
    event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": bash("ok\n" * 100)}
    command = [TINYJUICE[0], "-X", "importtime", *TINYJUICE[1:], "hook"]
    run = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in run.stderr.splitlines()}
    assert run.stdout == ""
    assert "tinyjuice_mcp.hook" in imported
    assert not imported & {"tinyjuice", "click", "pydantic"}


@pytest.mark.parametrize(
    ("command", "rewritten"),
    [
        ("make", "{run} make"),
        ("npm test -- -t 'a; b' \"c|d\" 2>&1", "{run} npm test -- -t 'a; b' \"c|d\" 2>&1"),
        ("cd 'my app' && pytest tests/*.py", "cd 'my app' && {run} pytest tests/*.py"),
        ("PYTHONPATH=src pytest -q", "{run} env PYTHONPATH=src pytest -q"),
        ("npm run build", "{run} npm run build"),
    ],
)
def test_a_listed_command_is_rewritten(before, command, rewritten):
    assert before(command, description="Check", timeout=5000) == rewritten.format(run=RUN)


@pytest.mark.parametrize(
    "command",
    [
        *("makepkg", "npm tests", "echo make", "npm install test", "alias-only", f"{RUN} make"),
        *("make > log", "make 2>/dev/null", "make | tail", "make < in", "make <<E\nx\nE", "make &", "(make)"),
        *("make; rm x", "make && rm x", "make\nrm x", "make $(rm x)", 'make "`rm x`"', "make $X", "make 'open"),
        *("cd a\nrm x && make", "make # x", "cat big.log", "make " + "'a' " * 20_000 + ";"),
        *("npm run dev", "npm run test:watch", "npm test -- --watchAll", "pytest --pdb", "make serve", "npm run start"),
    ],
    ids=lambda command: command[:30],
)
def test_other_commands_are_left_alone(before, command):
    assert before(command) is None


def test_background_calls_and_dont_ask_mode_are_left_alone(before):
    assert before("make", run_in_background=True) is None
    assert before("make", {"permission_mode": "dontAsk"}) is None


@pytest.mark.parametrize("kind", ["deny", "ask"])
@pytest.mark.parametrize(
    ("rule", "command"),
    [
        *((rule, "make deploy") for rule in ("Bash", "Bash(*)", "*", "B*", "Bash(make deploy)", "Bash(make:*)")),
        *((rule, "make deploy") for rule in ("Bash(make deploy *)", "Bash(* deploy)", "Bash(ma*)", "Bash(odd")),
        ("Bash(make deploy:*)", "cd app && STAGE=1 make   'deploy' 2>&1"),
        ("Bash(make * prod)", "make -C a deploy prod"),
        ("Bash(cd /etc*)", "cd /etc && make"),
        ("Bash(pytest t.py::a[1])", "pytest t.py::a[1]"),
        ("Bash(*tinyjuice run*)", "make") if len(launcher()) == 1 else ("Bash(* run *)", "make"),
        ("Bash(timeout: 5*)", "make"),
        ("Read(./.env)", "pytest --envfile=.env"),
        ("Read(**/secrets/**)", "cd secrets && make all"),
        ("Edit(*.lock)", "make uv.lo?k"),
        ("Read(./.env)", "grep -r KEY ."),
    ],
)
def test_a_denied_or_asked_command_is_never_rewritten(before, root, kind, rule, command):
    assert before(command, timeout=5000)
    save(root / ".claude/settings.json", {"permissions": {"allow": ["Bash"], kind: [rule]}})
    assert before(command, timeout=5000) is None


def test_rules_about_other_things_do_not_stop_a_rewrite(before, root):
    rules = ["Bash(make deploy *)", "Bash(mak *)", "Bash(git push:*)", "Read(./.env)", "WebFetch", "mcp__*"]
    save(root / ".claude/settings.json", {"permissions": {"deny": rules}})
    assert before("make test") == f"{RUN} make test"


@pytest.mark.parametrize(
    "place",
    [
        "{home}/.claude/settings.json",
        "{home}/.claude/remote-settings.json",
        "{root}/.claude/settings.local.json",
        "{tmp}/.claude/settings.local.json",
        "{tmp}/started/.claude/settings.json",
        "{tmp}/main/.claude/settings.local.json",
        "{tmp}/managed/managed-settings.json",
        "{tmp}/managed/managed-settings.d/20-security.json",
    ],
)
def test_every_scope_is_read(before, home, root, tmp_path, monkeypatch, place):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path / "started"))
    (root / ".git").write_text(f"gitdir: {tmp_path}/main/.git/worktrees/project\n")
    assert before("make")
    save(tmp_path / place.format(home=home, root=root, tmp=tmp_path), {"permissions": {"deny": ["Bash(make)"]}})
    assert before("make") is None


DENYING = json.dumps({"permissions": {"deny": ["Bash(make deploy *)"]}})


@pytest.mark.skipif(sys.platform == "win32", reason="a process's arguments are not read there")
@pytest.mark.parametrize(
    "flags",
    [
        ["--disallowedTools", "WebFetch", "Bash(git push --force *)", "Bash(make deploy *)", "--allowedTools", "Bash"],
        ["--disallowed-tools=WebFetch,Bash(make deploy:*)"],
        ["--settings", DENYING, "a prompt"],
        ["--settings", "my settings.json", "a prompt"],
    ],
)
def test_rules_on_the_hosts_command_line_are_read(before, root, monkeypatch, flags):
    save(root / "my settings.json", DENYING)
    waiting = [sys.executable, "-c", "print(flush=True); open(0).read()", *flags]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as host:
        host.stdout.readline()
        monkeypatch.setenv("CLAUDE_PID", str(host.pid))
        assert before("make deploy") is None
        assert before("make test") == f"{RUN} make test"


def test_a_configuration_profile_is_read(before, tmp_path):
    rules = "<dict><key>permissions</key><dict><key>ask</key><array><string>Bash(make)</string></array></dict></dict>"
    save(tmp_path / "preferences/ada/com.anthropic.claudecode.plist", f"<plist>{rules}</plist>")
    assert before("make") is None
    assert before("pytest")


@pytest.mark.parametrize(
    "settings", ["{broken", "[]", {"permissions": {"deny": "Bash"}}, {"sandbox": {"excludedCommands": ["make"]}}]
)
def test_unreadable_settings_and_sandbox_exclusions_stop_a_rewrite(before, root, settings):
    save(root / ".claude/settings.json", settings)
    assert before("make") is None


@pytest.mark.skipif(sys.platform == "win32", reason="runs a shell script")
def test_a_rewritten_failure_keeps_its_error_arguments_and_exit_code(before, after, root):
    (root / "build.log").write_text(LOG)
    (root / "check.sh").write_text('#!/bin/sh\ncat build.log; echo "error: $MODE $1"; exit 3\n')
    (root / "check.sh").chmod(0o755)
    command = before("MODE=strict ./check.sh '$(a); b' 2>&1")
    run = subprocess.run(command, shell=True, cwd=root, capture_output=True, text=True)
    assert run.returncode == 3
    assert ERROR in run.stdout
    assert stored(run.stdout) == LOG + "error: strict $(a); b\n"
