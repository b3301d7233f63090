"""Whatever a grammar does, the caller gets an outline, and the next file gets a working parser."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.engine.code.test_definitions import CASES
from tests.engine.code.test_hostile_source import OVERFLOWING, check
from tinyjuice import Engine, MemoryStore
from tinyjuice.code.definitions import find_structure
from tinyjuice.code.languages import LANGUAGES, language_for
from tinyjuice.code.references import Reference, structure_with_references
from tinyjuice.errors import DeclinedError
from tinyjuice.text.source import Source
from tinyjuice_mcp.system import parser
from tinyjuice_mcp.system.parser import Workers, parse_in_worker

PYTHON = language_for("a.py")
FALLBACK = ": fallback to braces and indentation"

# The real worker, around a grammar that misbehaves on cue. Each start leaves its process id in a file.
WORKER = """
import os, sys, time
from tinyjuice_mcp.system import parser_worker

with open(sys.argv[1], "a") as starts:
    print(os.getpid(), file=starts)
RealParser = parser_worker.Parser

class Parser:
    def __init__(self, grammar):
        self.real = RealParser(grammar)

    def parse(self, data):
        while b"spin" in data:
            pass
        if b"block" in data:
            time.sleep(600)
        if b"crash" in data:
            os.abort()
        os.write(1, b"a grammar's debug line")
        return self.real.parse(data)

parser_worker.Parser, parser_worker.PARSE_SECONDS = Parser, 0.2
parser_worker.serve()
"""


@pytest.fixture
def started(tmp_path):
    return lambda: [int(line) for line in (tmp_path / "starts").read_text().split()]


@pytest.fixture
def workers(tmp_path):
    with closing(Workers((sys.executable, "-c", WORKER, str(tmp_path / "starts")))) as workers:
        yield workers


def read(workers, name):
    structure = find_structure(Source(f"def {name}():\n    pass\n"), PYTHON, workers.parse)
    assert [each.name for each in structure.definitions] == [name]
    return structure.caveat


@pytest.mark.parametrize(("cue", "reason"), [("spin", "parse timed out"), ("crash", "the parser crashed")])
def test_a_file_that_stops_the_worker_is_not_tried_again_until_it_changes(workers, started, cue, reason):
    assert read(workers, cue) == reason + FALLBACK
    assert read(workers, cue) == reason + FALLBACK
    assert len(started()) == 1
    assert read(workers, "mended") == read(workers, "another") == ""
    assert len(started()) == 2


@pytest.mark.skipif(os.name != "posix", reason="signal 0 only probes on POSIX")
def test_a_worker_that_uses_no_processor_time_is_killed(workers, started, monkeypatch):
    assert read(workers, "fine") == ""
    monkeypatch.setattr(parser, "_WAIT_SECONDS", 0.2)
    assert read(workers, "block") == "parse timed out" + FALLBACK
    with pytest.raises(ProcessLookupError):
        os.kill(*started(), 0)


def test_a_worker_that_died_while_idle_is_not_blamed_on_the_next_file(workers, started):
    read(workers, "first")
    os.kill(*started(), signal.SIGTERM)
    assert read(workers, "second") == ""


def test_parallel_callers_get_their_own_answers(workers):
    names = ["spin", *(f"name_{number}" for number in range(40))]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda name: read(workers, name), names)) == ["parse timed out" + FALLBACK] + [""] * 40


def test_a_worker_that_cannot_start_gives_the_fallback(tmp_path):
    assert read(Workers((str(tmp_path / "no-python"),)), "f").startswith("the parser could not start")


def test_every_tool_parses_in_the_worker(workers, monkeypatch, root, call):
    monkeypatch.setattr(parser, "_workers", workers)
    text = "".join(f"def crash_{number}():\n" + "    total = total + 1\n" * 40 for number in range(40))
    (root / "a.py").write_text(text)
    assert "the parser crashed" in call("file_read", path="a.py", mode="stub").text.partition("\n")[0]
    assert "the parser crashed" in call("file_read", path="a.py", symbols=["crash_3"]).note
    assert "crash_0:1" in call("file_read", path=".").text
    assert "def crash_3():" in call("search_read", query="crash_3").text
    compacted = Engine(MemoryStore(), parser=parse_in_worker).compact(text, arguments={"path": "a.py"})
    assert "the parser crashed" in compacted.text.partition("\n")[0]


@pytest.mark.parametrize(("name", "text"), OVERFLOWING.values(), ids=OVERFLOWING)
def test_text_that_overflows_a_real_scanner(name, text):
    check(text, language_for(name), parser=parse_in_worker)
    assert find_structure(Source("def f(): ...\n"), PYTHON, parse_in_worker).caveat == ""


def test_an_unfinished_annotation_is_parsed(root, call):
    (root / "a.kt").write_text("class Repo {\n    val cache = 1\n    @Test")
    assert "syntax error" in call("file_read", path="a.kt", symbols=["Repo"]).note


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each.grammar], ids=lambda each: each.name)
def test_every_prefix_of_a_sample(language):
    """An editor saves a file at any keystroke."""
    samples = [text for name, (text, _) in CASES.items() if language_for(name) is language]
    assert samples
    for prefix in (text[:length] for text in samples for length in range(len(text) + 1)):
        assert not check(prefix, language, parser=parse_in_worker).caveat.endswith(FALLBACK), prefix


def test_references_come_from_the_worker(workers):
    structure = structure_with_references("run()  # run\n", PYTHON, "run", workers.parse)
    assert structure.references == [Reference(0, 0, "call")]
    with pytest.raises(DeclinedError, match="the parser crashed"):
        structure_with_references("crash()\n", PYTHON, "crash", workers.parse)
