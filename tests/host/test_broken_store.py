"""What the tools answer when the store cannot take an original."""

import os
import sqlite3
from contextlib import closing

import pytest

from tinyjuice import parse_footer
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.storage import originals

CODE = "".join(f"def step_{n}(value):\n    value += {n}\n    value *= 2\n    return value\n\n\n" for n in range(900))
LOG = "".join(f"step {n}: built target {n * 7919 % 1013}\n" for n in range(3000)) + "error: no rule\n"
CALLS = {
    "outline": ("file_read", {"path": "steps.py", "mode": "stub"}),
    "log": ("file_read", {"path": "build.log", "mode": "stub"}),
    "search": ("search_read", {"query": "value", "match": "literal"}),
    "shell": ("shell", {"command": "cat build.log"}),
}


@pytest.fixture(params=["locked", "newer", "not a folder", "read-only"])
def runtime(request, root, tmp_path, monkeypatch):
    (root / "steps.py").write_text(CODE)
    (root / "build.log").write_text(LOG)
    monkeypatch.setattr(originals, "_WAIT_SECONDS", 0.01)
    folder = tmp_path / "data"
    runtime = Runtime({"root": [str(root)], "store": str(folder / "store.db"), "allow_shell": True})
    if request.param == "not a folder":
        folder.touch()
        yield runtime
    elif request.param == "read-only":
        folder.mkdir(0o500)
        if os.access(folder, os.W_OK):
            pytest.skip("permissions do not bind this user")
        yield runtime
    else:
        originals.SqliteStore(folder / "store.db").put("earlier")
        with closing(sqlite3.connect(folder / "store.db")) as other:
            other.execute("BEGIN IMMEDIATE" if request.param == "locked" else "PRAGMA user_version = 99")
            yield runtime


def test_exact_reads_still_work(call):
    assert call("file_read", path="build.log", lines="3001").text == "error: no rule\n"
    assert "value += 7\n" in call("file_read", path="steps.py", symbols=["step_7"]).text


@pytest.mark.parametrize("name", CALLS)
def test_no_token_is_shown_and_the_reply_says_what_to_do(call, tmp_path, name):
    tool, arguments = CALLS[name]
    reply = call(tool, **arguments)
    said = f"{reply.text}\n{reply.note}"
    assert not reply.is_error and ("value += 0" in reply.text or "step 0:" in reply.text)
    assert parse_footer(said) is None and "tokenjuice_retrieve(" not in said
    assert "--store" in said and str(tmp_path) not in said
