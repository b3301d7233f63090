import gc
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

import pytest

from tinyjuice import parse_footer
from tinyjuice.text.tokens import count_tokens
from tinyjuice.views.markers import tokens_of_views
from tinyjuice_mcp.cli.run import run as run_command
from tinyjuice_mcp.running import command, output
from tinyjuice_mcp.runtime import Runtime

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are POSIX")

RUN = [sys.executable, "-m", "tinyjuice_mcp", "run"]
NUMBERS = "".join(f"{number}\n" for number in range(1, 9001))
PATIENCE = 30


@pytest.fixture
def start(root, engine):
    """Starts `run` in a fork of this process, which saves its start-up and keeps what a test has patched."""
    engine.compact(NUMBERS[:9000], command="job")  # loads the rules and the vocabulary once for every fork
    os.mkfifo(root / "go")
    processes = []

    def act_as_run(arguments):
        gc.disable()
        os.closerange(3, 4096)  # Popen takes this for the exec
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        try:
            run_command(list(map(str, arguments)))
        except SystemExit as ended:
            os._exit(ended.code)

    def invoke(*arguments, bare=False, **streams):
        options = {"stdin": DEVNULL, "stdout": PIPE, "stderr": PIPE, "bufsize": 0, "start_new_session": True} | streams
        if bare:
            processes.append(subprocess.Popen(["env", *arguments], cwd=root, **options))
        else:
            processes.append(subprocess.Popen("false", cwd=root, preexec_fn=lambda: act_as_run(arguments), **options))
        return processes[-1]

    yield invoke
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def run(start):
    return lambda *arguments, **options: ended(start(*arguments, **options))


@pytest.fixture
def script(root):
    def write(body, opening="#!/bin/sh\n"):
        (root / "job").write_text(f"{opening}{body}\n")
        (root / "job").chmod(0o755)
        return str(root / "job")

    return write


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(output, "_TRICKLE_SECONDS", 0.1)
    monkeypatch.setattr(output, "_FIRST_WAIT_SECONDS", 0.3)


def ended(process):
    streams = process.communicate(timeout=PATIENCE)
    return process.returncode, *((each or b"").decode("latin-1") for each in streams)


def read_until(pipe, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([pipe], [], [], PATIENCE)[0], seen
        chunk = pipe.read(2**16)
        assert chunk, seen
        seen += chunk
    return seen.decode()


def wait_for(path):
    deadline = time.monotonic() + PATIENCE
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def build(script):
    return script("seq 9000; echo 'error: no rate for EUR' >&2; exit 3")


def test_a_failure_is_compacted_stored_and_recorded(run, build, root, monkeypatch):
    recorded = root / "recorded"
    monkeypatch.setattr(Runtime, "record", lambda *_, **rest: recorded.write_text(f"{rest['client']} {rest['token']}"))
    monkeypatch.setenv("CLAUDECODE", "1")
    code, view, _ = run("--max-tokens", "200", "--", build)
    assert code == 3 and "exit 3" in view and "error: no rate for EUR" in view
    assert Runtime().context().engine.retrieve(parse_footer(view), lines="4000").text == "4000\n"
    assert recorded.read_text() == f"claude-code {parse_footer(view)}"


def test_arguments_reach_the_command_as_given(run):
    assert run("printf", "<%s>", "-c", "a b", "$HOME;", "--", "--help") == (0, "<-c><a b><$HOME;><--><--help>", "")


def test_short_output_keeps_its_bytes_and_streams(run):
    assert run("--", "ls", "missing")[1] == "" and "missing" in run("--", "ls", "missing")[2]
    assert run("-c", r"printf 'caf\351\r\n'") == (0, "caf\xe9\r\n", "")


def test_raw_policy_output_passes_whole(run):
    assert run("-c", "seq 9000 > f; cat f") == (0, NUMBERS, "")


@pytest.mark.parametrize(("arguments", "code"), [(["no-such-program"], 127), (["/"], 126), ([""], 127), ([], 2)])
def test_exit_codes_are_a_shells(run, arguments, code):
    assert run(*arguments)[0] == code


@pytest.mark.parametrize("config", ["", "profile = 'light'\ntool_profiles.run = 'full'"])
def test_a_store_that_ends_with_the_process_gives_no_token(run, build, config, config_file):
    config_file.write_text(config)
    code, stdout, stderr = run("--store", "memory", build)
    assert (code, stdout) == (3, NUMBERS) and "a store in memory ends with this command" in stderr


def test_with_the_profile_off_output_passes_whole(run):
    assert run("--profile", "off", "seq", "9000") == (0, NUMBERS, "")


def test_the_baseline_of_a_failure_is_the_little_that_claude_code_shows_of_one(run, build, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    run(build)
    (call,) = Runtime().ledger.calls()
    assert call.baseline_tokens == call.tokens_in * 10_000 // call.bytes_in


def test_a_fault_in_compaction_prints_the_original(run, build, monkeypatch):
    monkeypatch.setattr("tinyjuice.Engine.compact", lambda *_, **__: 1 / 0)
    assert run(build) == (3, NUMBERS, "error: no rate for EUR\n[not compacted: failed with ZeroDivisionError]\n")


def test_a_broken_config_still_runs_the_command_once(run, build, config_file):
    config_file.write_text("profile = ")
    code, stdout, stderr = run(build)
    assert (code, stdout) == (3, NUMBERS) and "config.toml" in stderr


@pytest.mark.parametrize("both_streams", [False, True])
def test_a_file_gets_raw_bytes_unless_it_is_a_hosts_capture(run, root, build, both_streams):
    with (root / "out").open("wb") as file:
        run(build, stdout=file, stderr=file if both_streams else DEVNULL)
    written = (root / "out").read_text()
    assert parse_footer(written) and "no rate for EUR" in written if both_streams else written == NUMBERS


def test_a_redirected_stream_stays_out_of_the_view(run, root, build):
    assert run(build, stdout=DEVNULL) == (3, "", "error: no rate for EUR\n")
    with (root / "errors").open("wb") as file:
        _, view, _ = run(build, stderr=file)
    assert parse_footer(view) and "EUR" not in view and (root / "errors").read_text() == "error: no rate for EUR\n"


def test_stdin_and_signals_are_forwarded(start, root, script):
    job = script("read name; trap 'echo \"bye $name\"; exit 7' TERM; (touch ready; exec sleep 60) & wait")
    process = start(job, stdin=PIPE)
    process.stdin.write(b"shop\n")
    wait_for(root / "ready")
    process.terminate()
    assert ended(process) == (7, "bye shop\n", "")


def test_a_signal_that_comes_while_the_command_starts_reaches_its_children(run, root, script, monkeypatch):
    spawn = command._spawn

    def signalled_before_it_returns(*arguments):
        process = spawn(*arguments)
        wait_for(root / "ready")
        signal.raise_signal(signal.SIGTERM)
        return process

    monkeypatch.setattr(command, "_spawn", signalled_before_it_returns)
    assert run(script("trap 'echo bye; exit 7' TERM; (touch ready; exec sleep 60) & wait")) == (7, "bye\n", "")


@pytest.mark.parametrize(
    "body",
    [
        "seq 9000; head -c 20000000 /dev/zero; echo end",
        "seq 9000 | tr 0-4 '\\340-\\344'; seq 9000 >&2",
        "seq 9000; printf '\\0' >&2",
        "echo last; kill -TERM $$",
        "echo last; kill -INT $$",
        "echo last; kill -KILL $$",
        "exec >&- 2>&-; sleep 0.1; exit 4",
    ],
)
def test_what_gets_no_view_is_as_without_run(run, script, body):
    assert run(script(body)) == run(script(body), bare=True)


def test_a_stray_byte_is_escaped_and_costs_no_view(run, script):
    code, view, _ = run(script("seq 9000; printf 'error: no caf\\351\\n'; exit 1"))
    assert code == 1 and parse_footer(view) and "error: no caf\\xe9\n" in view


def test_text_too_long_to_store_passes_whole(run, monkeypatch):
    monkeypatch.setattr(output, "_MOST_HELD_BYTES", 20_000)
    assert run("seq", "9000") == (0, NUMBERS, "")


@pytest.mark.parametrize("profile", ["full", "off"])
def test_a_script_with_no_shebang_runs_in_the_shell(run, script, profile):
    job = script('echo "$0 got $1"; exit 5', opening="")
    assert run("--profile", profile, job, "a b") == run(job, "a b", bare=True) == (5, f"{job} got a b\n", "")


@pytest.mark.parametrize("bare", [True, False])
def test_a_background_job_outlives_the_command_and_is_heard(start, root, script, bare):
    process = start(script("(cat go; echo late; echo failed >&2; touch lived) & echo started"), bare=bare)
    assert process.wait(PATIENCE) == 0
    (root / "go").write_text("")
    assert ended(process) == (0, "started\nlate\n", "failed\n") and (root / "lived").exists()


@pytest.mark.parametrize("bare", [True, False])
def test_a_daemon_leaves_our_streams_closed(run, root, script, bare):
    assert run(script("cat go >/dev/null 2>&1 & echo started"), bare=bare) == (0, "started\n", "")
    (root / "go").write_text("")  # it is still there to read this


@pytest.mark.parametrize("body", ["exec yes", "while :; do echo y; sleep 0.02; done"])
@pytest.mark.parametrize("arguments", [[], ["--profile", "off"]])
def test_an_endless_command_ends_when_its_reader_leaves(start, script, short_waits, monkeypatch, body, arguments):
    monkeypatch.setattr(output, "_MOST_HELD_BYTES", 100_000)
    process = start(*arguments, script(body))
    assert read_until(process.stdout, b"\n").startswith("y\n")
    process.stdout.close()
    assert (process.wait(PATIENCE), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_a_reader_that_leaves_while_output_is_held_ends_the_command(start, root, script, monkeypatch):
    monkeypatch.setattr(output, "_TRICKLE_SECONDS", 600)
    process = start(script("touch ready; while :; do echo y; sleep 0.02; done"))
    wait_for(root / "ready")
    process.stdout.close()
    assert process.wait(PATIENCE) == -signal.SIGPIPE


def test_a_server_is_heard_while_it_runs_and_nothing_is_lost(start, root, script, short_waits):
    (root / "burst").write_text(NUMBERS)
    process = start(script("printf 'Ready? '; read a; cat burst; read a; echo bye; exit 2"), stdin=PIPE, stderr=STDOUT)
    assert read_until(process.stdout, b"? ") == "Ready? "
    process.stdin.write(b"\n")
    view = read_until(process.stdout, b"[more: ")
    assert view.startswith("\n[partial: ") and count_tokens(view) <= 1001
    assert Runtime().context().engine.retrieve(*tokens_of_views(view)).text == NUMBERS
    assert ended(process) == (2, "bye\n", "")


@pytest.mark.parametrize(
    ("words", "views"), [(["./pytest"], 1), (["--max-tokens", "400", "./job"], 1), (["./pytest", "--looponfail"], 2)]
)
def test_a_slow_command_that_should_end_gives_one_view(run, root, script, short_waits, words, views):
    (root / "pytest").symlink_to(script("seq 9000; sleep 1; seq 9001 18000; exit 1"))
    assert run(*words)[1].count("[partial: ") == views


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_held_output_survives_a_hosts_sigkill(start, root, script, monkeypatch, kill):
    monkeypatch.setattr(output, "_TRICKLE_SECONDS", 600)
    # More than a pipe holds follows the error, so the error has been read by the time that `ready` is made.
    process = start(script("echo stuck >&2; seq 90000; touch ready; sleep 60"))
    wait_for(root / "ready")
    kill(process.pid, signal.SIGKILL)
    code, stdout, stderr = ended(process)
    assert (code, stderr) == (-signal.SIGKILL, "stuck\n") and stdout.startswith(NUMBERS)


def test_a_hosts_sigterm_gives_the_view_so_far(start, root, script):
    process = start(script("seq 9000; touch ready; exec sleep 60"))
    wait_for(root / "ready")
    process.terminate()
    code, view, _ = ended(process)
    assert code == -signal.SIGTERM and "exit 143" in view and "\n9000\n" in view


def test_a_signal_ends_us_though_the_reader_has_stalled(start, script, monkeypatch):
    monkeypatch.setattr(command, "_SIGNALLED_SECONDS", 0.7)
    reader, writer = os.pipe()
    process = start(script("exec cat /dev/zero"), stdout=writer)
    while select.select([], [writer], [], 0)[1]:
        time.sleep(0.01)
    process.terminate()
    assert process.wait(PATIENCE) in (143, -signal.SIGTERM)
    os.close(reader)
    os.close(writer)


def test_a_pipe_that_does_not_block_gets_every_byte(start, script):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    start(script("head -c 3000000 /dev/zero"), stdout=writer)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        assert len(pipe.read()) == 3_000_000


@pytest.mark.parametrize("redirects", [">&-", "<&- 2>&-"])
def test_closed_streams_and_the_locale_reach_the_command_as_they_were(script, redirects):
    job = script('for n in 0 1 2; do (: 9>&$n) && echo "open $n" >&3; done; echo "locale $LC_CTYPE" >&3; echo out')
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]}
    if not Path("/proc/self/environ").exists():
        environment["LC_ALL"] = "C"

    def outcome(*words):
        line = ["sh", "-c", f'exec "$@" 3>&1 {redirects}', "sh", *words]
        done = subprocess.run(line, capture_output=True, env=environment)
        return done.returncode, done.stdout, done.stderr

    assert outcome(*RUN, job) == outcome(job)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_other_commands_give_no_traceback_on_a_full_disk():
    line = ["sh", "-c", '"$@" <&- >/dev/full', "sh", *RUN[:-1], "--version"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: [Errno 28] No space left on device\n")
