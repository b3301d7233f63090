"""`git log`, with and without its patches, names every commit before it details any."""

import re
import shlex

import pytest

from tests.engine.compressors.repositories import Repository

BODY = "The report and the invoice disagreed about topic{0},\nsince each worked it out for itself."
FORMS = [
    *("", "--stat", "--name-only", "--name-status", "--format=fuller", "--graph", "--decorate", "--color"),
    *("--graph --stat --color --decorate", "--date=iso", "--date=rfc", "--abbrev-commit", "--parents"),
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


@pytest.mark.parametrize("form", ["--oneline --stat", "--oneline --name-status --graph", "--pretty=oneline --numstat"])
def test_one_line_commits_all_come_before_their_files(engine, repository, form):
    command = f"git log {form}"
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


def test_the_next_call_starts_at_the_first_commit_that_is_not_listed(engine, repository):
    result = engine.compact(repository.git("log", "--color"), max_tokens=400)
    listed = len(re.findall(r"(?m)^[0-9a-f]{8} ", result.body))
    page = engine.retrieve(result.token, lines=re.search(r'lines="([\d-]+)"', result.footer)[1]).text
    assert repository.git("log", "--format=%H").split()[listed] in page.split("\n")[0]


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


@pytest.mark.parametrize("form", ["--graph -p", "--graph -p --stat --color", "--graph -p --oneline"])
@pytest.mark.parametrize("has_command", [True, False])
def test_a_graph_hides_no_file(engine, repository, form, has_command):
    text = repository.git("log", *form.split())
    result = engine.compact(text, command=f"git log {form}" if has_command else "")
    assert "40 commits, 78 files +936 -0" in result.body
    assert all(f"Change number {n}\n  src/part{n}/: model{n}.py +12 -0" in result.body for n in range(39))
    for n in (0, 31, 35):
        page = engine.retrieve(result.token, query=f"view{n}.py").text
        assert re.findall(r"(?:number|limit =) (\d+)", page) == [str(n)] * 13


@pytest.mark.parametrize(
    "form",
    [
        "%h %s%n%b",
        "%an, %ad: %H %s%n%n%b",
        "format:%C(yellow)%h%Creset%x09%<(20)%an %s%n%B",
        "== %s (%an)%n%b",
        "%h%n%an%n%s%n%b%n---",
        "id %h by %an%n%n%B",
    ],
)
@pytest.mark.parametrize("more", ["", "--stat", "-p"])
def test_a_format_of_the_callers_own_lists_every_commit(engine, repository, form, more):
    argv = ["git", "log", f"--format={form}", *more.split()]
    result = engine.compact(
        repository.run(*argv),
        command=shlex.join(argv),
        max_tokens=4000 if more == "-p" else 1600 if "%H" in form else 1100,
    )
    rows = [row for row in result.body.split("\n")[1:] if not row.startswith(" ")][1:40]
    assert "40 commits" in result.body
    assert sorted(int(re.search(r"number (\d+)", row)[1]) for row in rows) == list(range(39))
    if more == "-p":
        assert all(re.search(rf"number {n}\b.*\n  src/part{n}/", result.body) for n in range(39))


def test_a_format_of_the_callers_own_may_stand_beside_a_graph(engine, repository):
    argv = ["git", "log", "--graph", "--stat", "--pretty=format:%Cred%h%Creset -%d %s (%cr) <%an>"]
    body = engine.compact(repository.run(*argv), command=shlex.join(argv)).body
    assert "40 commits" in body and body.count("Change number") == 39


def test_a_commit_in_an_unknown_format_lends_its_files_to_no_other(engine, repository):
    known = "".join(repository.git("show", "--oneline", f"side~{n}") for n in (0, 1))
    result = engine.compact(known + repository.git("log", "-p", "-9", "--format=%h %s%n%b", "side~2"), max_tokens=900)
    assert "commits" not in result.body.split("\n")[0]
    assert engine.retrieve(result.token, query="model30.py").text.startswith("diff --git")


@pytest.mark.parametrize("log", ["log --oneline -5", "log -3", "log -1", "show --stat side"])
def test_a_diff_that_follows_a_log_is_no_commits(engine, repository, log):
    text = repository.git(*log.split()) + repository.git("diff", "side~30", "side")
    result = engine.compact(text, command=f"git {log} && git diff side~30 side", max_tokens=1500)
    assert "\nsrc/part20/: model20.py" in result.body
    assert "--oneline" not in log or result.body.split("\n")[1].endswith("Join the side")
    assert "model20.py]" in engine.retrieve(result.token, query="model20 new file mode").text.split("\n")[0]


@pytest.mark.parametrize("log", ["log --oneline -5", "log --oneline -1", "log -1", "log -3 --format=%h:%s"])
def test_a_status_between_a_log_and_a_diff_is_no_message(engine, repository, log):
    text = repository.git(*log.split()) + " M src/cart.py\n D src/tax.py\n" + repository.git("diff", "side~30", "side")
    body = engine.compact(text, command=f"git {log}; git status -s; git diff", max_tokens=1500).body
    assert " M src/cart.py\n D src/tax.py\n" in body and "Join the side" in body
