"""fixtures/stores holds a store as each released format wrote it. Add a folder for a new format; change none."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tinyjuice import TokenError
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.storage import ledger, originals

STORES = Path(__file__).parents[2] / "fixtures" / "stores"
WRITTEN_AT = 1_798_000_000
PURGED = "9fe3e5bb2254af34"
ORIGINALS = {
    "7e6a7722d8199ef7": "naïve 日本語 🎉\r\nno final newline",
    "d76044b335d2b60d": "".join(f"row {n % 10} of the café\n" for n in range(5000)) + "error: no rule\n",
}


def change_the_format(db):
    """Adds a table, and rebuilds the old ones as any change to a column does."""
    for name in {"originals", "blocks", "calls", "usage"} & set(db.table_names()):
        db[name].transform()
    db.create_table("later", {"note": str})


def format_of(path):
    names = "application_id", "user_version", "auto_vacuum", "journal_mode"
    queries = [
        *(f"PRAGMA {name}" for name in names),
        "SELECT type, name, tbl_name FROM sqlite_master ORDER BY name",
        "SELECT m.name, c.* FROM sqlite_master m, pragma_table_info(m.name) c ORDER BY 1, 2",
        "SELECT i.*, c.* FROM sqlite_master m, pragma_index_list(m.name) i, pragma_index_info(i.name) c ORDER BY 2, 6",
        "SELECT migration_set, name FROM _sqlite_migrations",
    ]
    with closing(sqlite3.connect(path)) as connection:
        return [connection.execute(query).fetchall() for query in queries]


@pytest.mark.parametrize("with_a_later_format", [False, True])
@pytest.mark.parametrize("version", sorted(STORES.iterdir()), ids=lambda path: path.name)
def test_a_released_store_opens_whole(version, with_a_later_format, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: WRITTEN_AT + 60)
    if with_a_later_format:
        for module in (originals, ledger):
            monkeypatch.setattr(module, "_MIGRATIONS", (*module._MIGRATIONS, change_the_format))
    runtime = Runtime({"store": str(shutil.copytree(version, tmp_path / "copy"))})
    engine = runtime.context().engine

    assert {token: engine.retrieve(token).text for token in ORIGINALS} == ORIGINALS
    assert engine.retrieve("d76044b335d2b60d", lines="5000-5001").text == "row 9 of the café\nerror: no rule\n"
    with pytest.raises(TokenError, match="expired"):
        engine.retrieve(PURGED)
    calls = [(call.tool, call.tokens_in, call.shown_tokens) for call in runtime.ledger.calls()]
    assert calls == [("shell", 35005, 414), ("tokenjuice_retrieve", 15, 15)]
    assert runtime.ledger.usage()["input_tokens"] == 1200
    assert engine.retrieve(runtime.store.put("new").token).text == "new"
    if with_a_later_format:
        assert runtime.store._database.run(lambda db: db["later"].exists())


def test_new_files_have_the_format_of_the_newest_fixture(tmp_path):
    newest = STORES / f"v{max(len(originals._MIGRATIONS), len(ledger._MIGRATIONS))}"
    released = shutil.copytree(newest, tmp_path / "released")
    originals.SqliteStore(tmp_path / "store.db").put("new")
    ledger.Ledger(tmp_path / "store-savings.db").calls()
    for name in ("store.db", "store-savings.db"):
        assert format_of(tmp_path / name) == format_of(released / name)
