import dataclasses
import os
import shlex
import shutil
import subprocess
import sys
import time

import pytest

from tinyjuice import StoreError, parse_footer
from tinyjuice.text.tokens import count_tokens
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system import processes
from tinyjuice_mcp.tools.dispatch import call_tool

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are POSIX")

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -p no:cacheprovider"
PASSING = "import pytest\n" + "".join(f"def test_passes_{number}():\n    pass\n" for number in range(20))
NOT_UTF8 = "[bytes that are not UTF-8 are shown as \ufffd; to keep them, redirect to a file]"
# Each writer holds the pipe named `alive` open for as long as it lives.
HOLDS_ALIVE = "exec 3> alive; trap '' TERM; sleep 60 & echo ready; echo >&3"


@pytest.fixture
def runtime(root):
    return Runtime({"root": [str(root)], "store": "memory", "allow_shell": True})


@pytest.fixture
def shell(runtime):
    def run(command, context=None, **arguments):
        context = dataclasses.replace(runtime.context(), **context or {})
        return call_tool(runtime, context, "shell", {"command": command, **arguments})

    return run


@pytest.fixture
def alive(root):
    os.mkfifo(root / "alive")
    descriptor = os.open(root / "alive", os.O_RDONLY | os.O_NONBLOCK)
    yield descriptor
    os.close(descriptor)


def wait_for(descriptor, wanted):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        try:
            if os.read(descriptor, 1) == wanted:
                return True
        except BlockingIOError:
            pass
        time.sleep(0.01)
    return False


def all_ended(descriptor):
    return wait_for(descriptor, b"")


def shown(reply):
    return f"{reply.text}\n{reply.note}"


@pytest.mark.parametrize(
    ("command", "text", "note"),
    [
        ("printf 'a \\r\\n\\nb'", "a \r\n\nb", "[exit 0]"),
        ("echo out; echo bad >&2; exit 3", "out\n[stderr]\nbad\n", "[exit 3]"),
        ("cat", "[exit 0, no output]", ""),
        ("kill -9 $$", "[exit 137, no output]", ""),
        ("printf 'caf\\351'", "caf\ufffd", f"[exit 0]\n{NOT_UTF8}"),
    ],
)
def test_short_output_is_exact_and_the_exit_code_is_shown(shell, command, text, note):
    reply = shell(command)
    assert (reply.text, reply.note, reply.is_error) == (text, note, False)


def test_cwd_is_a_folder_in_the_workspace(shell, root):
    (root / "my app").mkdir()
    (root / "file").touch()
    assert shell("pwd -P", cwd="my app").text == f"{(root / 'my app').resolve()}\n"
    for cwd, message in {"..": "outside the workspace", "file": "must be a folder", "no": "does not exist"}.items():
        assert message in shell("touch ran", cwd=cwd).text
    assert not list(root.parent.rglob("ran"))


@pytest.mark.parametrize(("command", "message"), [(" ", "is empty"), ("echo \0", "could not be started")])
def test_a_command_that_cannot_run_is_an_error(shell, command, message):
    assert shell(command).is_error and message in shell(command).text


def test_a_fixture_that_raises_is_shown_with_the_summary(shell, root):
    broken = "@pytest.fixture\ndef db():\n    raise OSError('db' + ' is down')\ndef test_saves(db):\n    pass\n"
    (root / "test_a.py").write_text(PASSING + broken)
    view = shell(f"{PYTEST} -v", max_tokens=300).text
    assert parse_footer(view) and "exit 1" in view and "OSError: db is down" in view and "20 passed, 1 error" in view


@pytest.mark.parametrize("flags", ["-qq", "-qq --color=yes"])
def test_a_quiet_failure_is_shown_and_no_flag_is_added(shell, root, flags):
    failing = "import sys\ndef test_total():\n    print('chatter\\n' * 900)\n    assert 0, '+'.join(sys.argv[3:])\n"
    (root / "test_a.py").write_text(PASSING + failing)
    view = shell(f"{PYTEST} {flags}").text
    assert f"AssertionError: {flags.replace(' ', '+')}\n" in view and "test_total" in view and "\x1b" not in view


def test_an_xfail_keeps_the_runners_own_summary(shell, root):
    (root / "test_a.py").write_text(PASSING + "@pytest.mark.xfail\ndef test_known():\n    assert 0\n")
    view = shell(f"{PYTEST} -v").text
    assert "20 passed, 1 xfailed in" in view and "exit 0" in view and "test_passes_7" not in view


def test_twelve_failures_are_all_named_and_placed(shell, root):
    tests = (f"def test_case_{n}():\n    print('row\\n' * 99)\n    assert 0, f'off by {{{n}}}!'\n" for n in range(12))
    (root / "test_a.py").write_text("".join(tests))
    view = shell(PYTEST).text
    assert parse_footer(view)
    for n in range(12):
        assert f"test_case_{n} " in view and f"off by {n}!" in view and f"test_a.py:{3 * n + 3}:" in view


@pytest.mark.parametrize("flags", ["", "-U 900"])
def test_a_diff_of_one_character_is_shown(shell, root, flags):
    text = "".join(f"setting_{number} = {number}\n" for number in range(2000))
    (root / "a").write_text(text)
    (root / "b").write_text(text.replace("= 1000", "= 1001"))
    view = shown(shell(f"diff {flags} a b"))
    assert "setting_1000 = 1000" in view and "setting_1000 = 1001" in view and "exit 1" in view


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_files_and_programs_get_raw_bytes(shell, root):
    shell("git init -q . && seq 9000 > a && git add a && seq 2 2 9000 > a")
    assert shell("git diff > p").text == "[exit 0, no output]"
    assert shell("git checkout -q a && git apply p && wc -l < a").text.strip() == "4500"
    assert shell("ls | grep -x a").text == "a\n"


@pytest.mark.parametrize("command", ["grep x big; echo DONE", "cat big"])
def test_raw_output_over_budget_keeps_both_ends_and_the_rest(shell, call, root, command):
    (root / "big").write_text("".join(f"x {number}\n" for number in range(20_000)) + "DONE\n" * ("cat" in command))
    view = shell(command, max_tokens=500).text
    assert "exit 0" in view and "]\nx 0\nx 1\n" in view and "x 19999\nDONE\n[more" in view and count_tokens(view) <= 500
    assert call("tokenjuice_retrieve", token=parse_footer(view), lines="10001").text == "x 10000\n"


def test_json_that_is_cut_is_counted_and_recoverable(shell, call):
    script = "import json; print(json.dumps({'names': [f'name {n * 7919:x}' for n in range(120)], 'total': 120}))"
    view = shell(shlex.join([sys.executable, "-c", script]), max_tokens=200).text
    assert "total" in view and "120" in view and "[... bytes" in view
    assert call("tokenjuice_retrieve", token=parse_footer(view)).text.count("name ") == 120


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_huge_deletion_does_not_bury_an_edit(shell):
    shell("git init -q . && seq 160000 > bundle.js && echo 'rate = 1' > z.py && git add . && rm bundle.js")
    shell("echo 'rate = 2' > z.py")
    view = shell("git diff").text
    assert "bundle.js" in view and "z.py" in view and "-rate = 1\n+rate = 2" in view


def test_raw_and_the_profile_turn_compaction_off(shell, runtime):
    exact = "".join(f"{number}\n" for number in range(1, 2001))
    assert shell("seq 2000").text != exact
    assert shell("seq 2000", raw=True).text == exact
    assert shell("seq 2000", {"settings": runtime.settings.model_copy(update={"profile": "off"})}).text == exact


def test_a_secret_in_cut_output_is_not_stored(shell, call):
    secret = "ghp_" + "aB3dE6gH9" * 4
    view = shell(f"echo {secret}; seq 9000", max_tokens=200).text
    assert secret not in view + call("tokenjuice_retrieve", token=parse_footer(view), lines="1").text


@pytest.mark.parametrize(("command", "kept"), [("seq 9000", "1\n2\n3\n"), ("seq 9000; exit 2", "8999\n9000\n")])
def test_a_failed_store_gives_an_exact_page_and_no_token(shell, command, kept):
    class FullStore:
        def put(self, text):
            raise StoreError("the disk is full")

    reply = shell(command, {"store": FullStore()}, max_tokens=200)
    assert kept in reply.text and count_tokens(reply.text) <= 200 and not parse_footer(reply.text)
    assert "the disk is full" in reply.note and "[exit " in reply.note


def test_capture_is_bounded_and_says_so(shell, monkeypatch):
    monkeypatch.setattr(processes, "KEPT_BYTES", 7)
    reply = shell("seq 100000")
    assert reply.text == "1\n2\n3\n4\n[588881 bytes of output were not captured]\n100000\n"
    assert "588881 bytes in the middle were not captured" in reply.note


def test_a_timeout_gives_the_output_so_far_and_ends_the_group(shell, alive, monkeypatch):
    monkeypatch.setattr("tinyjuice_mcp.tools.shell._PROGRESS_SECONDS", 0)
    monkeypatch.setattr(processes, "_GRACE_SECONDS", 0.3)
    progress = []
    reply = shell(f"{HOLDS_ALIVE}; wait", {"progress": progress.append}, timeout=1)
    assert reply.text == "ready\n" and "timed out after 1 s" in reply.note
    assert progress[-1].endswith("6 bytes of output") and all_ended(alive)


def test_background_jobs_end_with_the_call(shell, alive):
    reply = shell(HOLDS_ALIVE)
    assert reply.text == "ready\n" and "background processes were stopped" in reply.note and all_ended(alive)


def test_a_job_that_escapes_the_group_is_owned_up_to(shell, root, monkeypatch):
    monkeypatch.setattr(processes, "_GRACE_SECONDS", 0.1)
    os.mkfifo(root / "go")
    reply = shell("set -m; cat go & echo started")
    (root / "go").write_text("")
    assert reply.text == "started\n" and "a process that it detached is still running" in reply.note


def test_cancelling_ends_the_group(shell, alive, monkeypatch):
    class OnceReady:
        def is_set(self):
            try:
                return bool(os.read(alive, 1))
            except BlockingIOError:
                return False

    monkeypatch.setattr(processes, "_GRACE_SECONDS", 0.1)
    assert "cancelled" in shell(f"{HOLDS_ALIVE}; wait", {"cancelled": OnceReady()}).text
    assert all_ended(alive)


def test_the_group_ends_even_if_the_server_is_killed(root, alive):
    script = (
        "import sys, tinyjuice_mcp.system.processes as p\n"
        "p.run_unattended(p.shell_argv(sys.argv[1]), '.', None, 60, lambda *_: print(flush=True))"
    )
    command = [sys.executable, "-c", script, f"{HOLDS_ALIVE}; wait"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline() and wait_for(alive, b"\n")
        server.kill()
    assert all_ended(alive)


def test_output_of_which_no_line_fits_still_gives_its_end_and_exit_code(shell, root):
    text = ("\U00013000\U00013050" * 75 + "\n") * 20
    (root / "signs.txt").write_text(text, "utf-8")
    reply = shell("cat signs.txt; exit 2", raw=True, max_tokens=200)
    assert not reply.is_error and "exit 2" in reply.text and text[-9:] in reply.text
    assert parse_footer(reply.text) and count_tokens(reply.text) <= 200


@pytest.mark.parametrize(("before", "max_tokens"), [(150, 400), (1000, 400), (1000, 2000), (20_000, 2000)])
@pytest.mark.parametrize(
    "error", ["main.c:4:7: error: 'n' undeclared", "KeyError: 'id'", "--- FAIL: TestTax", "sh: 1: tsc: not found"]
)
def test_an_error_between_the_two_ends_is_shown(shell, root, before, max_tokens, error):
    (root / "out").write_text("row\n" * before + f"{error}\nat home\n" + "row\n" * 5000 + "end\n")
    view = shell("cat out", raw=True, max_tokens=max_tokens).text
    assert f"\n{error}\nat home\n" in view and "\nend\n" in view and count_tokens(view) <= max_tokens


def test_source_that_speaks_of_errors_does_not_crowd_out_a_real_one(shell, root):
    source = "".join(f"    except {letter * 3}Error: log('error: {letter}')\n" for letter in "ABCDEFGHIJ") * 300
    (root / "out").write_text(f"{source}make: *** [all] Error 2\n{source}")
    assert "\nmake: *** [all] Error 2\n" in shell("cat out", raw=True, max_tokens=400).text


def test_a_path_retrieves_a_page_and_other_words_a_view(runtime):
    context = runtime.context()
    rows = "".join(f"+rate_{n} = lookup({n}){', 1, 2, 3' * 20}\n" for n in range(30))
    diff = f"diff --git a/tax.py b/tax.py\n--- a/tax.py\n+++ b/tax.py\n@@ -0,0 +1,30 @@\n{rows}"
    token = context.store.put(diff).token

    def retrieve(**arguments):
        return call_tool(runtime, context, "tokenjuice_retrieve", {"token": token, **arguments}).text

    assert retrieve(query="tax.py") == diff
    assert count_tokens(retrieve(query="lookup")) <= context.settings.budgets.view < count_tokens(diff)
    assert count_tokens(retrieve(query="tax.py", max_tokens=500)) <= 500
