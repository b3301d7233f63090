import pytest
from hypothesis import given
from hypothesis import strategies as st

from tinyjuice import Engine, MemoryStore
from tinyjuice.shell.policy import decide
from tinyjuice.shell.syntax import parse

DEFAULT = "allow-safe-inventory"

COMPACTED = {
    "pytest -q": "pytest -q",
    "cd api && CI=1 pytest -q 2>&1": "pytest -q",
    "cd 'my app'; export A=1\nB=2; cargo test # all": "cargo test",
    "(cd api && make)": "make",
    "source .venv/bin/activate && pytest": "pytest",
    "uv run --with pytest-cov python -W error -m pytest -x": "pytest -x",
    "/usr/bin/python3.12 -mpytest": "pytest",
    "npx -y jest@29 --ci": "jest --ci",
    "sudo -u ci env A=b timeout -s KILL 30s nice -n 5 ./gradlew test": "gradlew test",
    "bash -lc 'cd a && go test ./...'": "go test ./...",
    "NPM.CMD test": "npm test",
    "pytest -k 'a | b; c > d' 2>&1 -x": "pytest -k a | b; c > d -x",
    "pytest $(cat tests.txt)": "pytest $(cat tests.txt)",
    "pytest \\\n  -q 2>/dev/null": "pytest -q",
    "python -u <<'EOF'\nprint('a; cat f > g')\nEOF": "python -u",
    "find . -name '*.py' | sort | head -n 50": "find . -name *.py",
    "fd -e py -H": "fd -e py -H",
    "ls -R |& tail -20": "ls -R",
    "tree | sed -n '1,40p'": "tree",
    "rg --files | sort -t / -k 2 | uniq -c | wc -l": "rg --files",
    "git ls-files": "git ls-files",
    "grep -rn ^def .": "grep -rn ^def .",
    "git show --format=%h:%s HEAD": "git show --format=%h:%s HEAD",
    "./unknown-tool --flag": "unknown-tool --flag",
}
FILE_CONTENT = [
    *("cat f", "sed -n 1,200p f", "jq . f", "git show HEAD~2:src/a.py", "git -C repo show :a.py", "git blame a.py; ls"),
    *("cd src && /bin/cat a.py 2>&1", "\\cat f", "'cat' f", 'c"a"t f', "cat f | head", "head -n 50 f", "tail -f log"),
    *("sudo cat /etc/f", "A=1 command cat f", "bash -c 'cat f'", "nl -ba f | sed -n 1,9p", "awk 'NR<90' f", "cat < f"),
    *("python -m json.tool f", "gzip -dc f.gz", "unzip -p a.zip f", "tar -xOf a.tar f", "perl -ne print f"),
    *("docker exec web cat f", "kubectl exec p -- sh -c 'cat f'", "ssh host 'cat f'", "ls | xargs cat", "ls | head f"),
    *(r"find . -exec cat {} \;", "fd -x cat", 'echo "$(cat f)"', "make && cat f", "for f in *; do cat $f; done"),
    *("grep -n '' f", 'grep -n "" f | sed -n 1,90p', "grep -n ^ f", "rg --passthru x f", "pygmentize f"),
    *("make; cat log | grep x", "make | cat f", "cat f 2> log", "# look\nsed -n 1,9p f && make", "cat f; cat g > h"),
    *("cat f; > log; make", "make | cat < f", "make | grep '' f", "cat f 3> log; make"),
]
CHAINS = {
    "make && make test": ["make", "make test"],
    "ruff check .\nuv run pytest": ["ruff check .", "pytest"],
    "cd a && make || true": ["make"],
    'pytest; echo "exit=$?"': ["pytest"],
    "make 2>&1 | tee log": ["make"],
    "go test ./... | grep -v ^ok": ["go test ./..."],
    "curl -s x | jq .": ["curl -s x"],
    "git diff | cat": ["git diff"],
    "# see what fails\npytest": ["pytest"],
    "sh -c 'make && make test' | tail": ["make", "make test"],
    "sed -i s/a/b/ f && rm -f out && pytest": ["pytest"],
    "cat > a.py <<'EOF'\nprint(1)\nEOF\npython a.py": ["python a.py"],
}
OTHERWISE_RAW = {
    "for i in 1 2; do make; done": "a sequence of commands",
    "git diff > p": "a redirect to a file",
    "cd a && make >> log 2>&1": "a redirect to a file",
    "make &> log": "a redirect to a file",
    "make 2> log | tail": "a redirect to a file",
    "ls | xargs rm -v": "a pipe into another program",
    "curl -s x | base64": "a pipe into another program",
    "make && find . -name '*.o' -delete": "an inventory command that acts",
    "cat > a.py <<EOF\nprint(1)\nEOF\npython a.py > log": "a redirect to a file",
    "find . -name '*.pyc' -delete": "an inventory command that acts",
    "fd -x wc": "an inventory command that acts",
    "fd -HX rm": "an inventory command that acts",
    "npm start &": "a background job",
}


@pytest.mark.parametrize(("command", "proper"), COMPACTED.items())
def test_single_commands_are_compacted_and_seen_past_their_launchers(command, proper):
    decision = decide(command, DEFAULT)
    assert (decision.compact, " ".join(decision.argv)) == (True, proper)
    assert not decide(command, "skip-all").compact


@pytest.mark.parametrize(("command", "parts"), CHAINS.items())
def test_a_chain_is_compacted_as_the_output_of_its_parts(command, parts):
    decision = decide(command, DEFAULT)
    assert (decision.compact, list(map(" ".join, decision.parts))) == (True, parts)


@pytest.mark.parametrize(
    ("command", "is_hidden"),
    [("a && b", False), ("cd x; a && echo done", False), ("a; b", True), ("a || true", True), ("a\necho $?", True)],
)
def test_only_a_chain_of_ands_exits_with_each_parts_code(command, is_hidden):
    assert decide(command, DEFAULT).piped == is_hidden


@pytest.mark.parametrize("command", FILE_CONTENT)
def test_file_content_is_raw_unless_all_is_compacted(command):
    assert decide(command, DEFAULT).reason == decide(command, "skip-file-content").reason == "file content"
    assert decide(command, "compact-all").compact


@pytest.mark.parametrize(("command", "reason"), OTHERWISE_RAW.items())
def test_other_shapes_are_raw_only_by_default(command, reason):
    assert (decide(command, DEFAULT).compact, decide(command, DEFAULT).reason) == (False, reason)
    assert decide(command, "skip-file-content").compact


@pytest.mark.parametrize(
    "command",
    ["echo 'open", "$PAGER f", "eval $x", "ca\\\nt f", "(" * 9000, "a " * 50_000, "a|" * 501 + "a"],
    ids=lambda command: command[:12],
)
def test_what_cannot_be_read_might_be_a_file(command):
    assert not decide(command, "skip-file-content").compact


@pytest.mark.parametrize(
    "command", ["tinyjuice retrieve 0123", "uvx tinyjuice-mcp read a | head", "tinyjuice run -- ls"]
)
def test_our_own_output_is_raw_under_every_policy(command):
    assert not decide(command, "compact-all").compact


def test_a_filter_hides_the_exit_code():
    assert [decide(each, DEFAULT).piped for each in ("make", "make | tail", "sh -c 'make | tail'")] == [
        False,
        True,
        True,
    ]


def test_the_engine_returns_file_content_whole():
    text = "".join(f"line {number} ok\n" for number in range(5000))
    assert Engine(MemoryStore()).compact(text, command="cd src && cat a.txt").text == text
    assert Engine(MemoryStore(), shell_policy="compact-all").compact(text, command="cat a.txt").text != text


def test_blame_keeps_to_its_budget_when_all_is_compacted():
    text = "".join(f"1ec70500 (dev-a 2026-01-05 10:00:00 +0000 {n}) rate = {n}\n" for n in range(1, 900))
    result = Engine(MemoryStore(), shell_policy="compact-all").compact(text, command="git blame a.py", max_tokens=300)
    assert result.report.kind == "blame" and result.report.tokens_out <= 300


def test_parse_lists_the_commands_outside_substitutions_in_order():
    line = parse('cd a && b "x y" $(rm z) 2>&1 | c > out &')
    assert [(each.argv, each.is_fed) for each in line.commands] == [
        (("cd", "a"), False),
        (("b", "x y", "$(rm z)"), False),
        (("c",), True),
    ]
    assert (line.backgrounds, line.redirects, line.substitutes, line.expands) == (True, True, True, False)


PIECES = [
    "cat",
    "f",
    "&&",
    "|",
    ";",
    ">",
    "2>&1",
    "$(",
    ")",
    "'",
    '"',
    "<<E",
    "\n",
    "E",
    "sh -c",
    "env",
    "\\",
    "é\ud800",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_line_is_decided_and_the_default_is_the_stricter_policy(command):
    assert decide(command, DEFAULT).compact <= decide(command, "skip-file-content").compact
