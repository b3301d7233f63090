import json
import os

import pytest
from click.testing import CliRunner

from tests.engine.conversation.test_codex_transcripts import direct
from tests.engine.conversation.test_steps import claude, claude_call
from tinyjuice import Engine, MemoryStore, Session
from tinyjuice.text import count_tokens
from tinyjuice_mcp.audit import transcripts, workers
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.hook import codex

LOG = "".join(f"compiling unit_{number:04} from its sources\n" for number in range(600)) + "done\n"
HIDDEN = "unit_0300"
COMPACTION = {"type": "system", "subtype": "compact_boundary"}


def build(key="c", text=LOG, **fields):
    return claude_call("Bash", {"command": "make"}, text, key, **fields)


def codex_build(key="c", status="Process exited with code 0"):
    return direct(key, f"Wall time: 1 seconds\n{status}\nOutput:\n{LOG}")


def save(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def audit(*arguments):
    return CliRunner().invoke(cli, ["audit", *map(str, arguments)], catch_exceptions=False)


def figures(*paths):
    return json.loads(audit("--json", *paths).stdout)


@pytest.fixture
def hook_row(tmp_path):
    return lambda *records: figures(save(tmp_path / "a.jsonl", *records))["settings"]["rows"][0]


def test_the_saving_is_what_a_session_cuts(hook_row):
    view = Session(Engine(MemoryStore())).compact(LOG, tool="Bash", command="make", exit_code=0).text
    assert HIDDEN not in view
    for row in hook_row(*build()), hook_row(*codex_build()):
        assert row["tokens"] == count_tokens(LOG)
        assert row["net_tokens_saved"] == row["cut_tokens"] == count_tokens(LOG) - count_tokens(view)


def test_a_follow_up_costs_a_turn_and_its_lines(hook_row):
    row = hook_row(*build(), claude("assistant", f"{HIDDEN} is slow."), claude("assistant", f"Yes, {HIDDEN}."))
    assert row["follow_ups"] == 1
    assert row["follow_up_tokens"] == 1500 + count_tokens("\n".join(LOG.split("\n")[280:321]))
    assert row["net_tokens_saved"] == row["cut_tokens"] - row["follow_up_tokens"]


def test_a_call_can_need_a_follow_up_too(hook_row):
    assert hook_row(*build(), *claude_call("Grep", {"pattern": HIDDEN}, "No matches", "g"))["follow_ups"] == 1


def test_another_agent_or_a_compacted_context_owes_nothing_to_a_view(hook_row):
    assert hook_row(*build(), claude("assistant", HIDDEN, isSidechain=True, agentId="a"))["follow_ups"] == 0
    assert hook_row(*build(), COMPACTION, claude("assistant", HIDDEN))["follow_ups"] == 0


@pytest.mark.parametrize(
    "records",
    [
        build(text=f"Exit code 2\n{LOG}", is_error=True),
        build(text=f"<persisted-output>\n{LOG}"),
        claude_call("Task", {"prompt": "build"}, LOG),
        claude_call("mcp__tinyjuice__shell", {"command": "make"}, LOG),
        claude_call("Grep", {"pattern": "unit"}, LOG),
        claude_call("Read", {"file_path": "build.log"}, LOG),
        codex_build(status="Process running with session ID 7"),
        codex_build(status="Script completed"),
    ],
    ids=["failed", "moved to a file", "not hooked", "our own", "file names", "a read", "still running", "a script"],
)
def test_what_the_hook_could_not_replace_is_counted_but_not_credited(hook_row, records):
    row = hook_row(*records)
    assert row["tokens"] >= count_tokens(LOG)
    assert row["cut_tokens"] == 0


def test_only_a_main_agents_reads_are_skimmed_and_only_with_that_setting(tmp_path):
    body = "".join(f"    total += rate * {number}\n" for number in range(30))
    source = "".join(f"def price_{number}(rate):\n    total = {number}\n{body}\n\n" for number in range(40))

    def cuts(**fields):
        path = save(tmp_path / "a.jsonl", *claude_call("Read", {"file_path": "/srv/prices.py"}, source, **fields))
        return {row["setting"]: row["cut_tokens"] > 0 for row in figures(path)["settings"]["rows"]}

    assert cuts() == {"hook": False, "skim_reads": True}
    assert cuts(isSidechain=True, agentId="a") == {"hook": False, "skim_reads": False}


def test_a_repeat_is_credited_only_to_a_main_agent_that_still_has_the_first(hook_row):
    def report(key, **fields):
        rows = "".join(f"the {number * 7919} parcels went to depot {number} by road\n" for number in range(40))
        return claude_call("Bash", {"command": "./report"}, rows, key, **fields)

    side = {"isSidechain": True, "agentId": "a"}
    twice = 2 * hook_row(*report("a"))["cut_tokens"]
    assert hook_row(*report("a"), *report("b"))["cut_tokens"] > twice
    assert hook_row(*report("a"), COMPACTION, *report("b"))["cut_tokens"] == twice
    assert hook_row(*report("a"), *report("b", **side))["cut_tokens"] == twice
    assert hook_row(*report("a", **side), *report("b", **side))["cut_tokens"] == twice


def test_codex_lets_a_failure_be_replaced(hook_row):
    assert hook_row(*codex_build(status="Process exited with code 2"))["cut_tokens"] > 0


def test_a_view_that_is_too_long_for_codexs_reply_is_not_credited(hook_row, monkeypatch):
    monkeypatch.setattr(codex, "_REPLY_BYTES", 100)
    assert hook_row(*codex_build())["cut_tokens"] == 0


def test_a_resumed_session_counts_its_copied_history_once(tmp_path):
    history = [*build(), claude("assistant", HIDDEN)]
    first = save(tmp_path / "first.jsonl", *history)
    resumed = save(tmp_path / "resumed.jsonl", *history, *build("d", "ok"))
    both = figures(first, resumed, tmp_path)
    assert [both["totals"][name]["value"] for name in ("transcripts", "calls")] == [2, 2]
    assert both["settings"] == figures(resumed)["settings"]


def test_the_hosts_folders_are_found_and_nothing_is_written(home, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("TINYJUICE_STORE", str(tmp_path / "store.db"))
    save(home / ".claude/projects/shop/a/subagents/agent-1.jsonl", *build())
    save(tmp_path / "codex/sessions/2026/rollout.jsonl", *codex_build("d"))
    before = {*home.rglob("*"), *tmp_path.rglob("*")}
    done = audit()
    assert {*home.rglob("*"), *tmp_path.rglob("*")} == before
    assert done.stderr == ""
    for host in "claude-code", "codex":
        assert f"tinyjuice install {host} --hook\n" in done.stdout
        assert f"tinyjuice install {host} --hook --skim-reads\n" in done.stdout
    assert [(row["program"], row["calls"]) for row in figures()["programs"]["rows"]] == [("make", 2)]


def test_with_no_transcripts_it_says_where_it_looked(home, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    done = audit()
    assert done.exit_code == 1
    assert str(tmp_path / "projects") in done.stderr
    assert str(home / ".codex" / "sessions") in done.stderr


def test_bad_files_are_named_and_the_rest_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "_MAX_LINE_BYTES", 50_000)
    damaged = save(tmp_path / "damaged.jsonl", [1], claude("user", 7), claude("user", "x" * 200_000), *build())
    damaged.write_bytes(damaged.read_bytes() + b'{"type": "us')
    save(tmp_path / "foreign.jsonl", {"type": "user", "name": "root"})
    (tmp_path / "binary.jsonl").write_bytes(bytes(range(256)))
    (tmp_path / "old.jsonl.zst").touch()
    done = audit("--json", tmp_path, tmp_path / "missing")
    assert (done.exit_code, json.loads(done.stdout)["totals"]["calls"]["value"]) == (0, 1)
    for message in (
        "damaged.jsonl: 4 damaged lines left out",
        "foreign.jsonl: holds no Claude Code or Codex conversation",
        "binary.jsonl: holds no",
        "1 compressed file left out",
        "missing: cannot be read",
    ):
        assert message in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    assert "not a regular file" in audit(tmp_path).stderr


def test_names_stay_text_and_no_content_is_shown(tmp_path):
    path = save(tmp_path / "a.jsonl", *claude_call("<script>[/b]\x1b\ud800", {}, "private_text"), *build("d"))
    audit(path, "--html", tmp_path / "page.html")
    page, printed = (tmp_path / "page.html").read_text(encoding="utf-8"), audit(path).stdout
    assert "&lt;script&gt;" in page
    assert "tinyjuice install claude-code --hook --skim-reads" in page
    assert not any(word in page for word in ("<script", "http:", "https:", "private_text", "unit_"))
    assert "<script>[/b]?" in printed


def test_the_page_is_never_written_over_a_transcript(tmp_path):
    path = save(tmp_path / "a.jsonl", *build())
    before = path.read_bytes()
    assert "Put PATH before --html" in audit(path, "--html", path).stderr
    assert "does not exist" in audit(path, "--html", tmp_path / "missing/page.html").stderr
    assert audit(path, "--html").stdout.startswith("<!doctype html>")
    assert path.read_bytes() == before


def test_workers_give_the_same_figures_as_one_process(tmp_path, monkeypatch):
    for key in "ab":
        save(tmp_path / f"{key}.jsonl", *build(key), claude("assistant", HIDDEN))
    alone = figures(tmp_path)
    monkeypatch.setattr(workers, "_BYTES_A_WORKER", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    assert figures(tmp_path) == alone
