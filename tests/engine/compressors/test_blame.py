"""`git blame` says each commit once, and loses no line."""

import re

import pytest

from tests.engine.compressors.repositories import Repository
from tinyjuice import Engine, MemoryStore

HEADING = re.compile(r"@@ (\d+)(?:-(\d+))? (?:\(was (\d+)\) )?(\S+) ?(.*)")
ODD_LINES = ["", "\tindented(1) 2) x  ", "@@ 3-4 abcdef12 not a heading", "漢字 = '(dev 2026-01-01 7) '"]
PATH = "app/(shop)/the cart.py"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("blame"))
    lines = [*ODD_LINES, *(f"    rate_{n} = lookup({n})" for n in range(900))]
    repository.commit("Add", {"old.py": "\n".join(lines) + "\n"})
    (repository.folder / "old.py").unlink()
    for step in range(4):
        for place in (10 + 7 * step, 200 + step):
            lines[place:place] = [f"step = {step}", "again()"]
        repository.commit(f"Step {step}", {PATH: "\n".join(lines) + "\n"})
    repository.write({PATH: "\n".join([*lines, "unsaved()"]) + "\n"})
    return repository


def read_back(view):
    """For each line: its number, its number in its commit, the commit, what is said of that, and the code."""
    lines, said = iter(view.removesuffix("\n").split("\n")[1:]), {}
    for heading in lines:
        first, last, was, commit, about = HEADING.fullmatch(heading).groups()
        said[commit] = about or said.get(commit, "")
        for step in range(int(last or first) - int(first) + 1):
            yield int(first) + step, int(was or first) + step, commit, said[commit], next(lines)


def words(text):
    return re.findall(r"[^\s()]+", text)


@pytest.mark.parametrize("options", ["", "-e", "-w", "-s", "-f", "-n", "-s -n", "-l", "-t", "-c", "-L 8,60 -L 190,220"])
def test_it_reads_back(engine, repository, options):
    text = repository.git("blame", *options.split(), PATH)
    result = engine.compact(text, command=f"git blame {options} '{PATH}'")
    code = (repository.folder / PATH).read_text("utf-8").split("\n")
    assert not result.lossy and result.report.tokens_out < result.report.tokens_in * 0.75
    for line, (number, was, commit, about, shown) in zip(text.splitlines(), read_back(result.text), strict=True):
        assert shown == code[number - 1] and line.endswith(shown)
        numbers = [str(was), str(number)] if "-n" in options else [str(number)]
        assert sorted(words(line.removesuffix(shown))) == sorted([commit, *words(about), *numbers])


@pytest.mark.parametrize("option", ["--porcelain", "--line-porcelain"])
def test_porcelain_reads_back(engine, repository, option):
    view = engine.compact(repository.git("blame", option, "HEAD", PATH), command=f"git blame {option} x").text
    rows = [
        f"{commit} {was} {number}\n{about.replace('; ', chr(10))}\n\t{code}\n"
        for number, was, commit, about, code in read_back(view)
    ]
    in_full = re.sub(r"(?m)^(\w{40} \d+ \d+) \d+$", r"\1", repository.git("blame", "--line-porcelain", "HEAD", PATH))
    assert "".join(rows) == in_full


def test_each_commit_is_described_once(engine, repository):
    view = engine.compact(repository.git("blame", PATH), command="git blame x | cat", max_tokens=200).text
    assert view.count("2026-03-01") == 5 and view.count("Not Committed Yet") == 1
    assert re.search(r"\n@@ 1-10 \^\w+ old\.py dev-a 2026-03-01 10:00:00 \+0000\n", view)


@pytest.mark.parametrize(
    "save", [lambda text: text.replace("\n", "\r\n"), lambda text: f"\ufeff{text}", lambda text: text[:-1]]
)
def test_the_way_it_was_saved_changes_nothing(engine, repository, save):
    text = repository.git("blame", "-L1,80", PATH)
    view = engine.compact(text, command="git blame x").text
    assert engine.compact(save(text)).text.rstrip("\n") == view.rstrip("\n")


def test_output_that_is_not_understood_stays_whole(engine):
    text = "".join(f"step {n} took {n} ms\n" for n in range(3000))
    assert engine.compact(text, command="git blame --incremental x").text == text


@pytest.mark.parametrize(
    ("command", "policy"), [("git blame x && make", "allow-safe-inventory"), ("git blame x", "skip-file-content")]
)
def test_it_stays_raw_beside_other_output_or_on_request(repository, command, policy):
    text = repository.git("blame", PATH)
    assert Engine(MemoryStore(), shell_policy=policy).compact(text, command=command).text == text


def test_with_no_command_a_budget_keeps_the_start_and_what_is_asked(engine, repository):
    body = engine.compact(repository.git("blame", PATH), max_tokens=600, query="rate_777").body
    assert "\n    rate_0 = lookup(0)\n" in body and ")     rate_777 = lookup(777)\n" in body
