"""fixtures/stores holds a store as each released format wrote it. Add a folder for a new format; change none."""

import shutil
import time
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


@pytest.mark.parametrize("with_a_later_format", [False, True])
@pytest.mark.parametrize("version", sorted(STORES.iterdir()), ids=lambda path: path.name)
def test_a_released_store_opens_whole(version, with_a_later_format, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: WRITTEN_AT + 60)
    if with_a_later_format:
        for module in (originals, ledger):
            monkeypatch.setattr(module, "_VERSIONS", (*module._VERSIONS, ("CREATE TABLE later (note TEXT)",)))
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
        assert runtime.store._query("SELECT * FROM later") == []


def test_the_newest_format_has_a_fixture():
    assert (STORES / f"v{max(len(originals._VERSIONS), len(ledger._VERSIONS))}").is_dir()
