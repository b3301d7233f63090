import signal
import subprocess
import sys
import time

import pytest

from tinyjuice import parse_footer
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.config import config_path
from tinyjuice_mcp.runtime import Runtime

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are POSIX")

RUN = [sys.executable, "-m", "tinyjuice_mcp", "run"]
NUMBERS = "".join(f"{number}\n" for number in range(1, 9001))


@pytest.fixture
def run(capfdbinary, monkeypatch, root):
    """Runs in this process, as though stdout were a pipe."""
    monkeypatch.chdir(root)
    monkeypatch.setattr("tinyjuice_mcp.cli.run._stdout_is_file", lambda: False)

    def invoke(*arguments):
        with pytest.raises(SystemExit) as ended:
            cli(["run", *arguments])
        return ended.value.code, *(each.decode("latin-1") for each in capfdbinary.readouterr())

    return invoke


@pytest.fixture
def build(root):
    script = root / "build"
    script.write_text("#!/bin/sh\nseq 9000\necho 'error: no rate for EUR' >&2\nexit 3\n")
    script.chmod(0o755)
    return str(script)


def test_a_failure_is_compacted_stored_and_recorded(run, build, monkeypatch):
    recorded = []
    monkeypatch.setattr(
        Runtime, "record", lambda _, tool, report, **rest: recorded.append((rest["client"], rest["token"]))
    )
    monkeypatch.setenv("CLAUDECODE", "1")
    code, view, _ = run("--max-tokens", "200", "--", build)
    assert code == 3 and "exit 3" in view and "error: no rate for EUR" in view
    assert Runtime().context().engine.retrieve(parse_footer(view), lines="4000").text == "4000\n"
    assert recorded == [("claude-code", parse_footer(view))]


def test_arguments_reach_the_command_as_given(run):
    assert run("printf", "<%s>", "-c", "a b", "$HOME;", "--", "--help") == (0, "<-c><a b><$HOME;><--><--help>", "")


def test_short_output_keeps_its_bytes_and_streams(run):
    assert run("--", "ls", "missing")[1] == "" and "missing" in run("--", "ls", "missing")[2]
    assert run("-c", r"printf 'caf\351\r\n'") == (0, "caf\xe9\r\n", "")


def test_raw_policy_output_passes_whole(run):
    assert run("-c", "seq 9000 > f; cat f") == (0, NUMBERS, "")


@pytest.mark.parametrize(
    ("arguments", "code"), [(["no-such-program"], 127), (["/"], 126), (["-c", "kill $$"], 143), ([], 2)]
)
def test_exit_codes_are_a_shells(run, arguments, code):
    assert run(*arguments)[0] == code


@pytest.mark.parametrize("config", ["", "profile = 'light'\ntool_profiles.run = 'full'"])
def test_a_store_that_ends_with_the_process_gives_no_token(run, build, config):
    config_path().parent.mkdir(parents=True)
    config_path().write_text(config)
    code, stdout, stderr = run("--store", "memory", build)
    assert (code, stdout) == (3, NUMBERS) and "a store in memory ends with this command" in stderr


def test_with_the_profile_off_no_bound_on_capture_applies(run, monkeypatch):
    monkeypatch.setattr("tinyjuice_mcp.processes.KEPT_BYTES", 100)
    assert run("--profile", "off", "seq", "9000") == (0, NUMBERS, "")


def test_the_baseline_of_a_failure_is_the_little_that_claude_code_shows_of_one(run, build, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    run(build)
    (call,) = Runtime().ledger.calls()
    assert call.baseline_tokens == call.tokens_in * 10_000 // call.bytes_in


def test_a_fault_in_compaction_prints_the_original(run, build, monkeypatch):
    monkeypatch.setattr("tinyjuice.Engine.compact", lambda *_, **__: 1 / 0)
    assert run(build) == (3, NUMBERS, "error: no rate for EUR\n[not compacted: failed with ZeroDivisionError]\n")


def test_a_broken_config_still_runs_the_command_once(run, build):
    config_path().parent.mkdir(parents=True)
    config_path().write_text("profile = ")
    code, stdout, stderr = run(build)
    assert (code, stdout) == (3, NUMBERS) and "config.toml" in stderr


@pytest.mark.parametrize("both_streams", [False, True])
def test_a_file_gets_raw_bytes_unless_it_is_a_hosts_capture(root, build, both_streams):
    with (root / "out").open("wb") as file:
        subprocess.run([*RUN, build], stdout=file, stderr=file if both_streams else subprocess.DEVNULL)
    written = (root / "out").read_text()
    assert parse_footer(written) and "no rate for EUR" in written if both_streams else written == NUMBERS


def test_stdin_and_signals_are_forwarded(root):
    script = root / "serve"
    script.write_text("#!/bin/sh\nread name; trap 'echo \"bye $name\"; exit 7' TERM; sleep 60 & touch ready; wait\n")
    script.chmod(0o755)
    pipe = subprocess.PIPE
    with subprocess.Popen([*RUN, script], cwd=root, stdin=pipe, stdout=pipe, start_new_session=True) as process:
        process.stdin.write(b"shop\n")
        process.stdin.flush()
        while not (root / "ready").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert (process.stdout.read(), process.wait()) == (b"bye shop\n", 7)
