"""In every style of diff, a changed line is under its own file and commit: in a view, and when it is retrieved."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.compressors.data_helpers import sample
from tests.engine.compressors.repositories import PATHS, Repository, version
from tinyjuice import Engine, MemoryStore
from tinyjuice.text.terminal import strip_colour

OWNED = re.compile(r"file(\d)_step(\d)")
COMMANDS = [
    *(f"git diff s1 s2 {option}" for option in ("", "--no-prefix", "--color", "-U0", "-W", "--stat -p")),
    *(f"git diff s1 s2 --word-diff={mode}" for mode in ("plain", "porcelain")),
    *(f"diff {options} old new" for options in ("-ru", "-r", "-rc", "-ru --color=always")),
    "git show merged",
    "git show s1 s2 s3",
    "git format-patch --stdout s0..s3",
    *(f"git log -p s0..s3 {option}" for option in ("", "--color", "--oneline", "--oneline --stat", "--word-diff")),
    *(f"git log -p s0..s3 {option}" for option in ("--format=fuller --raw", "--format=raw --numstat")),
]
CAPTURED = ["hg-log.txt", "hg-export.txt", "svn-log.txt"]
each_style = pytest.mark.parametrize("style", [*COMMANDS, *CAPTURED, "plain unified", "CRLF"])


@pytest.fixture(scope="module")
def diffs(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("styles"))
    for step in range(4):
        repository.commit(f"Step {step}\n\nIt is as\ndiff -u would have it.", version(step))
        repository.git("tag", f"s{step}")
    repository.git("checkout", "-qb", "side", "s0")
    repository.commit("Step 4", version(4))
    repository.git("merge", "main")
    repository.commit("Step 5", version(5))
    repository.git("tag", "merged")
    repository.write(version(1, folder="old/") | version(2, folder="new/"))
    found = {command: repository.run(*command.split()) for command in COMMANDS}
    found["plain unified"] = re.sub(r"(?m)^(?:diff|index) .*\n", "", found["git diff s1 s2 "])
    found["CRLF"] = found["git show s1 s2 s3"].replace("\n", "\r\n")
    return found | {name: sample(f"diff/{name}") for name in CAPTURED}


def owned_lines(text):
    """Each changed line, with the step of the commit above it, if there is one."""
    step = None
    for line in strip_colour(text).splitlines():
        if subject := re.search(r"Step (\d)$", line):
            step = subject[1]
        elif OWNED.search(line) and not line.startswith("@@"):
            yield line, step


@each_style
@settings(max_examples=10)
@given(budget=st.integers(400, 1400), query=st.sampled_from(["", "", "rate_15", "file1_step2"]))
def test_a_changed_line_is_under_its_own_file_and_commit(diffs, style, budget, query):
    text = diffs[style]
    result = Engine(MemoryStore()).compact(text, max_tokens=budget, query=query)
    assert result.report.kind == "diff" and not result.report.warning
    if not result.lossy:
        return
    assert set(owned_lines(result.body)) <= set(owned_lines(text))
    heading = None
    for line in result.body.split("\n"):
        if line.startswith("=== "):
            heading = line
        elif (owner := OWNED.search(line)) and not line.startswith("@@"):
            assert re.fullmatch(rf"=== (?:new/)?{PATHS[int(owner[1])]} \+\d+ -\d+( properties)?", heading)


@each_style
def test_a_view_has_changes_and_counts_them(engine, diffs, style):
    body = engine.compact(diffs[style], max_tokens=900).body
    counts = {"git show merged": "+12 -24"}.get(style, "+4 -4" if style in CAPTURED else "+12 -12")
    assert f"src/cart.py {counts}\n" in body
    assert list(owned_lines(body))


@each_style
@pytest.mark.parametrize("query", ["src/b/tax.py", "tax.py", "b/tax.py", "read me.md"])
def test_a_path_retrieves_all_of_its_hunks_and_no_others(engine, diffs, style, query):
    text, file = diffs[style], "file2" if query.endswith(".md") else "file1"
    page = engine.retrieve(engine.compact(text, max_tokens=400).token, query=query)
    expected = [(line, step) for line, step in owned_lines(text) if file in line]
    if style == "git show merged":  # the only commit is not said again
        expected = [(line, None) for line, _ in expected]
    assert list(owned_lines(page.text)) == expected
    assert all(part in text for part in re.split(r"\[\.\.\. \d+-\d+\]\n", page.text))


@each_style
def test_any_other_query_shows_each_excerpt_under_its_own_file(engine, diffs, style):
    page = engine.retrieve(engine.compact(diffs[style], max_tokens=400).token, query="rate_14 rate_15 rate_55")
    excerpts = re.findall(r"(?m)^\[lines [\d-]+(.*)\]\n((?:(?!\[lines ).*\n)+)", page.text)
    owners = [(heading, PATHS[int(file)]) for heading, lines in excerpts for file, _ in OWNED.findall(lines)]
    assert owners and all(path in heading for heading, path in owners)
