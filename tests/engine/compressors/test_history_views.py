"""`git log`, with and without its patches, names every commit before it details any."""

import re

import pytest

from tests.engine.compressors.repositories import Repository

BODY = "The report and the invoice disagreed about topic{0},\nsince each worked it out for itself."
FORMS = [
    *("", "--stat", "--name-only", "--name-status", "--format=fuller", "--graph", "--decorate", "--color"),
    *("--graph --stat --color --decorate", "--date=iso", "--date=rfc", "--abbrev-commit", "--graph -p", "--parents"),
]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("history"))
    for n in range(39):
        if n in (30, 34):
            repository.git("checkout", "-q", *(("-b", "side") if n == 30 else ("main",)))
        files = {f"src/part{n}/{name}{n}.py": f"limit = {n}\n" * 12 for name in ("model", "view")}
        quote = f"\n\ncommit {'f' * 40}\nAuthor: dev-b <b@example.com>" if n == 32 else ""
        repository.commit(f"Change number {n}\n\n{BODY.format(n)}{quote}", files)
    repository.git("notes", "add", "-m", "Checked by hand")
    repository.git("merge", "--no-ff", "-m", "Join the side", "side")
    return repository


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("has_command", [True, False])
def test_every_commit_has_a_line_and_bodies_come_next(engine, repository, form, has_command):
    text = repository.git("log", *form.split())
    result = engine.compact(text, command=f"git log {form}" if has_command else "")
    rows, author = result.body.split("\n")[1:41], None
    order = ["--topo-order"] if "--graph" in form else []
    commits = [line.split("|") for line in repository.git("log", *order, "--format=%h|%as|%an|%s").splitlines()]
    for row, (short_id, day, name, subject) in zip(rows, commits, strict=True):
        assert row.lstrip("*|\\/ ").startswith(short_id) and day in row and row.endswith(subject)
        assert (f"<{name}>" in row) == (name != author)
        author = name
    assert "(merge)" in rows[0]
    assert "topic38," in result.body or "topic33," in result.body
    ids = {subject.split()[-1]: short_id for short_id, _, _, subject in commits}
    for short_id, details in re.findall(r"(?ms)^commit (\w{7})\w?\n(.*?)^\[\.\.\. ", result.body):
        assert {ids[number] for number in re.findall(r"(?:topic|part|limit = )(\d+)", details)} == {short_id}


@pytest.mark.parametrize("form", ["--stat", "--name-status --graph"])
def test_one_line_commits_all_come_before_their_files(engine, repository, form):
    command = f"git log --oneline {form}"
    body = engine.compact(repository.run(*command.split()), command=command, max_tokens=900).body
    assert body.count("Change number") == 39 and "src/part3" in body


def test_a_log_that_fits_stays_whole(engine, repository):
    text = repository.git("log", "-8")
    assert engine.compact(text, command="git log -8").text == text


@pytest.mark.parametrize("budget", [200, 300, 500])
@pytest.mark.parametrize("form", ["", "-p"])
def test_commits_that_do_not_fit_are_counted(engine, repository, form, budget):
    result = engine.compact(repository.git("log", *form.split()), max_tokens=budget)
    listed = len(re.findall(r"(?m)^[0-9a-f]{8} ", result.body))
    assert f"[not listed: {40 - listed} commits" in result.footer and listed > 0


def test_a_query_brings_an_old_commit(engine, repository):
    body = engine.compact(repository.git("log"), query="topic3", max_tokens=400).body
    assert "Change number 3\n" in body and "about topic3," in body


def test_the_commands_around_a_log_keep_their_output(engine, repository):
    text = f"On branch main\n{repository.git('log')}fatal: no upstream configured\n"
    body = engine.compact(text, command="git status; git log; git rev-parse @{u}").body
    assert body.split("\n")[1] == "On branch main" and body.endswith("fatal: no upstream configured")
    assert body.count("Change number") == 39


def test_a_short_hash_retrieves_its_commit(engine, repository):
    token = engine.compact(repository.git("log", "--stat")).token
    short_id = repository.git("rev-parse", "--short", "side~1").strip()
    assert engine.retrieve(token, query=short_id).text == repository.git("log", "--stat", "-1", short_id) + "\n"


@pytest.mark.parametrize("command", ["log -p", "format-patch --stdout --root"])
@pytest.mark.parametrize("budget", [1700, 6000])
def test_patches_name_every_commit_and_file_first(engine, repository, command, budget):
    result = engine.compact(repository.git(*command.split()), max_tokens=budget)
    for n in range(39):
        assert f"Change number {n}\n  src/part{n}/: model{n}.py +12 -0 new file, view{n}.py" in result.body or (
            budget < 6000 and f"Change number {n}\n" in result.body
        )
    unnamed = sum(f"{name}{n}.py" not in result.body for n in range(39) for name in ("model", "view"))
    assert (f"[not listed: {unnamed} files" in result.footer) == (budget < 6000)
    assert ("+limit = " in result.body) == (budget == 6000)
