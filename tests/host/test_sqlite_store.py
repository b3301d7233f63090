import os
import random
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing

import pytest
from click.testing import CliRunner

from tinyjuice import Engine, StoreError, TokenError
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.storage import originals
from tinyjuice_mcp.storage.originals import DAY_SECONDS, SqliteStore

LOG = "".join(f"step {n}: built é target {n * 7919 % 1013}\n" for n in range(9000)) + "error: no rule\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")

WRITER = """
import pathlib, sys, time
from tinyjuice_mcp.storage.originals import SqliteStore
store = SqliteStore(pathlib.Path(sys.argv[1]))
for number in range(int(sys.argv[3])):
    print(store.put(f"{sys.argv[2]} {number}\\n" * 500).token, number, flush=True)
    time.sleep(0.002)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "store.db"


@pytest.fixture
def clock(monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(originals.time, "time", lambda: now[0])
    return now


def noise(seed):
    return random.Random(seed).randbytes(10_000).hex()


def writer(path, name, count):
    return subprocess.Popen([sys.executable, "-c", WRITER, path, name, str(count)], stdout=subprocess.PIPE, text=True)


def test_text_is_compressed_and_kept_once(path):
    store = SqliteStore(path)
    token = store.put(LOG).token
    assert store.put(LOG).token == token
    (entry,) = store.entries()
    assert entry["disk_size"] < entry["size"] / 3
    assert SqliteStore(path).get(token).text == LOG


@posix_only
def test_files_are_private(path):
    store = SqliteStore(path)
    store.put(LOG)
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}


def test_use_puts_off_expiry(path, clock):
    token = SqliteStore(path).put(LOG).token
    for wait in (2 * 3600, 6 * DAY_SECONDS, 6 * DAY_SECONDS):
        clock[0] += wait
        assert SqliteStore(path).get(token).text == LOG
    clock[0] += 8 * DAY_SECONDS
    store = SqliteStore(path)
    assert token not in store
    store.sweep()
    with pytest.raises(TokenError, match="expired"):
        store.get(token)
    with pytest.raises(TokenError, match="Unknown"):
        store.get("0" * 16)


def test_least_recently_used_goes_first(path, clock):
    store, tokens = SqliteStore(path, max_bytes=38_000), {}
    for step in (1, 2, 3, 1, 4):
        clock[0] += 1
        tokens[step] = store.put(noise(step)).token
    assert [step for step, token in tokens.items() if token in store] == [1, 3, 4]
    with pytest.raises(StoreError, match="larger than the whole store"):
        store.put("".join(map(noise, range(9))))
    assert len(store.entries()) == 3


def test_entries_dated_in_the_future_go_before_fresh_ones_and_still_expire(path, clock):
    store = SqliteStore(path, max_bytes=38_000)
    clock[0] += 365 * DAY_SECONDS
    ahead = [store.put(noise(seed)).token for seed in (1, 2, 3)]
    clock[0] -= 365 * DAY_SECONDS
    fresh = [store.put(noise(seed)).token for seed in (4, 5)]
    assert [token in store for token in fresh] == [True, True]
    assert sum(token in store for token in ahead) == 1
    clock[0] += 8 * DAY_SECONDS
    assert store.entries() == []


def test_a_purge_leaves_no_block(path):
    store = SqliteStore(path)
    tokens = [store.put(str(number)).token for number in range(5)]
    assert store.purge() == 5
    assert not any(token in store for token in tokens)
    assert store._database.run(lambda db: db["blocks"].count) == 0


def test_a_write_that_fails_halfway_changes_nothing(path, monkeypatch):
    store = SqliteStore(path)
    token = store.put("kept").token
    monkeypatch.setattr(store, "_make_room", lambda *_: 1 / 0)  # comes after the old copy is deleted
    with pytest.raises(ZeroDivisionError):
        store.put("kept")
    assert store.get(token).text == "kept"


def test_the_store_skips_numpy_and_leaves_later_imports_working(path):
    checks = """
import importlib.util
assert "numpy" not in sys.modules and importlib.util.find_spec("numpy")
if "six" in sys.modules:  # sqlite-utils brings it, and it adds an import finder of its own
    import six.moves.urllib.parse
"""
    subprocess.run([sys.executable, "-c", WRITER + checks, path, "a", "1"], check=True, capture_output=True)


def test_four_processes_open_one_new_store(path):
    processes = [writer(path, str(name), 5) for name in range(4)]
    assert [len(process.communicate()[0].splitlines()) for process in processes] == [5] * 4
    assert len(SqliteStore(path).entries()) == 20


def test_every_token_shown_survives_its_process_being_killed(path):
    processes = {str(name): writer(path, str(name), 3000) for name in range(8)}
    chance, shown = random.Random(0), []
    for name, process in chance.sample(list(processes.items()), 8):
        with process:
            lines = [process.stdout.readline() for _ in range(chance.randint(1, 20))]
            process.kill()
            shown += [(name, *line.split()) for line in lines + process.stdout.readlines() if line.endswith("\n")]
    store = SqliteStore(path)
    assert {name for name, _, _ in shown} == set(processes)
    for name, token, number in shown:
        assert store.get(token).text == f"{name} {number}\n" * 500


def test_corrupt_file_is_set_aside_not_deleted(path):
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 100)
    store = SqliteStore(path)
    assert store.get(store.put(LOG).token).text == LOG
    (aside,) = path.parent.glob("store.db.corrupt-*")
    assert aside.read_bytes() == b"not a database" * 100


@posix_only
def test_store_follows_a_file_that_another_process_replaced(path):
    store = SqliteStore(path)
    store.put("before")
    for file in list(path.parent.iterdir()):
        file.rename(f"{file}.old")
    assert store.put("after").token in SqliteStore(path)


def test_damaged_block_is_reported_and_mended_by_storing_again(path):
    store = SqliteStore(path)
    token = store.put(LOG).token
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE blocks SET zlib = x'00'")
    with pytest.raises(StoreError, match="damaged"):
        Engine(store).retrieve(token)
    assert store.get(store.put(LOG).token).text == LOG


@pytest.mark.parametrize(
    ("change", "message"), [("user_version = 99", "newer TinyJuice"), ("application_id = 0", "another program")]
)
def test_file_that_is_not_ours_to_change_is_untouched(path, change, message):
    writer(path, "a", 1).communicate()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA {change}")
    before = path.read_bytes()
    result = Engine(SqliteStore(path)).compact(LOG)
    assert (result.text, path.read_bytes()) == (LOG, before)
    assert message in result.report.warning


def test_locked_store_declines_but_still_retrieves(path, monkeypatch):
    monkeypatch.setattr(originals, "_WAIT_SECONDS", 0.05)
    store = SqliteStore(path)
    token = store.put("kept").token
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        result = Engine(store).compact(LOG)
        assert store.get(token).text == "kept"
    assert result.text == LOG
    assert "locked" in result.report.warning


def test_unwritable_folder_says_what_to_do_without_its_path(tmp_path):
    (tmp_path / "file").touch()
    warning = Engine(SqliteStore(tmp_path / "file" / "store.db")).compact(LOG).report.warning
    assert "--store" in warning
    assert str(tmp_path) not in warning


@posix_only
def test_full_disk_shows_no_token_and_loses_nothing(path):
    kept = SqliteStore(path).put("kept").token
    text = "".join(f"{noise(seed)[:60]} error\n" for seed in range(4000))
    capped = "from resource import *; setrlimit(RLIMIT_FSIZE, (70_000,) * 2); import tinyjuice_mcp.cli as c; c.cli()"
    run = subprocess.run(
        [sys.executable, "-Bc", capped, "compact", "--store", path], input=text, capture_output=True, text=True
    )
    assert (run.returncode, run.stdout) == (0, text)
    assert "disk is full" in run.stderr
    assert SqliteStore(path).get(kept).text == "kept"


def test_ls_and_purge(path):
    def run(*arguments):
        return CliRunner().invoke(cli, [*arguments, "--store", str(path)]).output

    token = SqliteStore(path).put(LOG).token
    assert run("store", "ls").startswith(token)
    assert run("retrieve", token, "--lines", "9001") == "error: no rule\n"
    assert run("store", "purge") == "1 removed\n"
    assert "expired" in run("retrieve", token)


def test_memory_store_writes_nothing(home):
    result = CliRunner().invoke(cli, ["compact", "--store", "memory"], input=LOG)
    assert result.stdout == LOG
    assert "a store in memory ends with this command" in result.stderr
    assert list(home.iterdir()) == []
