import os
import sys
import threading
import time

import pytest
from click.testing import CliRunner

from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.sessions import agent_session, forget
from tinyjuice_mcp.storage import memories


@pytest.fixture(params=["disk", "memory"])
def context(request, tmp_path):
    return Runtime({"store": "memory" if request.param == "memory" else str(tmp_path / "store.db")}).context()


@pytest.fixture
def on_disk(tmp_path):
    return Runtime({"store": str(tmp_path / "store.db")}).context()


def count_call(context, key):
    with agent_session(context, key) as held:
        held.mark += 1
        return held.mark


def test_each_key_has_a_memory_of_its_own_until_it_is_forgotten(context):
    assert [count_call(context, key) for key in ("a", "a", "b", None, None)] == [1, 2, 1, 1, 1]
    forget(context, "a")
    assert [count_call(context, key) for key in ("a", "b")] == [1, 2]


def test_parallel_calls_take_turns(context):
    def slow_call():
        with agent_session(context, "a") as held:
            mark = held.mark
            time.sleep(0.005)
            held.mark = mark + 1

    threads = [threading.Thread(target=slow_call) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert count_call(context, "a") == 7


def test_a_discarded_call_leaves_only_the_growth_that_it_told_of(context):
    with agent_session(context, "a") as discarded:
        discarded.advance(100)
        discarded.session.compact("".join(f"line {number} of a report\n" for number in range(80)))
        discarded.discard()
    with agent_session(context, "b") as idle:
        idle.advance(100)
    with context.memories.opened("a") as first, context.memories.opened("b") as second:
        assert first.saved == second.saved


def test_the_disk_holds_no_text_and_is_private(on_disk, tmp_path):
    with agent_session(on_disk, "conversation-7", notes=[("user", "mend the gearbox")]) as held:
        held.session.compact("".join(f"gearbox tooth {number} is worn\n" for number in range(80)))
    folder = tmp_path / "store-sessions"
    for path in folder.iterdir():
        assert not any(word in path.read_bytes() + path.name.encode() for word in (b"gearbox", b"conversation"))
    if sys.platform != "win32":
        assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_idle_memories_and_those_over_the_limit_go(on_disk, tmp_path):
    count_call(on_disk, "idle")
    long_ago = time.time() - memories.IDLE_SECONDS - 1
    idle = list((tmp_path / "store-sessions").iterdir())
    for path in idle:
        os.utime(path, (long_ago, long_ago))
    count_call(on_disk, "a")
    assert not any(path.exists() for path in idle)
    count_call(on_disk, "b")
    on_disk.memories.prune(most_kept=1)
    assert len(list((tmp_path / "store-sessions").glob("*.memory"))) == 1


def test_purge_clears_the_memories(on_disk, tmp_path):
    count_call(on_disk, "a")
    assert CliRunner().invoke(cli, ["store", "purge", "--store", str(tmp_path / "store.db")]).exit_code == 0
    assert count_call(on_disk, "a") == 1


def test_a_broken_disk_costs_only_the_memory(on_disk, tmp_path):
    (tmp_path / "store-sessions").write_text("not a folder")
    assert [count_call(on_disk, "a") for _ in range(2)] == [1, 1]
    forget(on_disk, "a")


def test_a_call_that_holds_the_lock_too_long_costs_the_next_its_memory(on_disk, monkeypatch):
    monkeypatch.setattr(memories, "_WAIT_SECONDS", 0.01)
    count_call(on_disk, "a")
    marks = []
    with agent_session(on_disk, "a"):
        waiting = threading.Thread(target=lambda: marks.append(count_call(on_disk, "a")))
        waiting.start()
        waiting.join()
    assert (marks, count_call(on_disk, "a")) == ([1], 2)
