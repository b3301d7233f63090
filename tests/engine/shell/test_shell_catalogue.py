import re
import subprocess
import sys
import tomllib
from importlib.resources import files

import pytest

from tinyjuice import Engine, InputError, MemoryStore
from tinyjuice.shell.catalogue import Catalogue
from tinyjuice.shell.documents import PATTERN_KEYS, _checked_entry

BUILT_IN = Catalogue().definitions


def rule_for(command, *, passed=False, **layers):
    return Catalogue(**layers).match(tuple(command.split()), passed=passed)


def test_every_listed_command_reaches_its_own_rule():
    commands = {command: name for name, definition in BUILT_IN.items() for command in definition.commands}
    assert len({command.split()[0] for command in commands}) >= 100
    assert {command: rule_for(command).name for command in commands} == commands


def test_every_built_in_rule_file_is_valid_and_loaded():
    paths = [path for path in (files("tinyjuice.shell") / "rules").iterdir() if path.name.endswith(".toml")]
    tables = [each for path in paths for each in tomllib.loads(path.read_text("utf-8")).items()]
    checked = {name: _checked_entry(name, table) for name, table in tables}
    assert checked == {name: definition.entries[0][1] for name, definition in BUILT_IN.items()}
    for entry in checked.values():  # built-in patterns run on `re`, so they may look around
        assert all(re.compile(pattern) for key in PATTERN_KEYS for pattern in getattr(entry, key))


def test_built_in_rules_do_not_load_pydantic():
    script = "from tinyjuice.shell.catalogue import Catalogue; assert Catalogue().match(('pytest',))"
    subprocess.run([sys.executable, "-c", f"import sys; {script}; assert 'pydantic' not in sys.modules"], check=True)


def test_built_in_rules_are_defined_once_and_include_only_known_rules():
    for definition in BUILT_IN.values():
        [(_, entry)] = definition.entries
        assert set(entry.includes) <= set(BUILT_IN)
        assert entry.includes or any(getattr(entry, key) for key in PATTERN_KEYS)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("git -C repo --no-pager diff HEAD", "git-diff"),
        ("git commit -m diff", "git-merge"),
        ("git log --oneline", "git-log"),
        ("git log -3 -p", "git-diff"),
        ("cargo +nightly test --all", "cargo-test"),
        ("kubectl -n shop get pods", "kubectl-get"),
        ("npm run test:unit", "npm-test"),
        ("python3 ./manage.py test shop", "unittest"),
        ("cmake --build out", "ninja"),
        ("rg --files src", "inventory"),
        ("rg files", "grep"),
        ("gcc-13 a.c", "gcc"),
        ("git branch diff", None),
        ("python app.py", None),
    ],
)
def test_the_most_specific_command_wins(command, name):
    assert getattr(rule_for(command), "name", None) == name


def test_layers_add_to_a_built_in_rule():
    user = "[pytest]\ncommands = ['./scripts/check']\nsummary = ['^coverage ']\nquiet_on_success = false"
    rule = rule_for("scripts/check -x", passed=True, user=(user,), project=("[pytest]\nnoise = ['^seeding']",))
    assert (rule.name, rule.quiet_on_success) == ("pytest", False)
    assert rule.is_summary("coverage 91%") and rule.is_summary("3 passed in 0.1s") and rule.is_noise("seeding db")
    assert not rule_for("pytest").is_summary("coverage 91%")


def test_rules_may_include_each_other():
    user = "[a]\ncommands = ['a']\nincludes = ['b']\n[b]\nincludes = ['a', 'gcc', 'missing']"
    assert rule_for("a", user=(user,)).is_failure("a.c:1:2: error: x")


def test_a_pattern_that_would_stall_a_backtracking_engine_ends():
    rule = rule_for("x", user=("[x]\ncommands = ['x']\nfailure = ['^(a+)+$']",))
    assert not rule.is_failure("a" * 300 + "b") and rule.is_failure("aaa")


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("[a", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("shell_policy = 'compact-all'", "outside any rule"),
        ("[a]\nallow_shell = true", r"\[a\] unknown key allow_shell. The keys are commands, includes"),
        ("[a]\nname = 'b'", "unknown key name"),
        ("[a]\nnoise = 'x'", r"\[a\] noise: .*list"),
        ("[a]\nnoise = [1]", r"\[a\] noise.0: .*string"),
        ("[a]\nhead_first = 'yes'", r"\[a\] head_first: .*boolean"),
        ("[a]\ncommands = [' ']", r"\[a\] commands.0: .*blank"),
        ('[a]\ncommands = ["\\u001c"]', "blank"),
        ("[a]\nkind = 'code'", r"\[a\] kind: .*'log', 'json'"),
        ("[a]\nkind = ''", r"\[a\] kind: "),
        ("[a]\nfailure = ['(?=x)']", r"\[a\] failure: .*RE2"),
        ("['A B']", "a name has"),
    ],
)
def test_a_bad_document_is_refused_with_its_cause(document, message):
    with pytest.raises(InputError, match=message):
        Engine(project_rules=(document,))


REASON = "E   assert 36 == 35"
FAILED_RUN = "".join(
    [
        *(f"step {number * 7919:x} of the {'abcdefg'[number % 7]} stage ran\n" for number in range(400)),
        f"{REASON}\n",
        *(f"then {number * 7919:x} of the {'abcdefg'[number % 7]} stage ran\n" for number in range(400)),
    ]
)


@pytest.mark.parametrize("name", ["pytest", "mine"])
@pytest.mark.parametrize(
    "setting",
    [
        *(f"{key} = ['.']" for key in PATTERN_KEYS),
        "summary = ['^step']\nfailure = ['^step']\nwarning = ['^then']\nnoise = ['^E']",
        "kind = 'prose'\nquiet_on_success = true",
    ],
)
@pytest.mark.parametrize(("command", "exit_code"), [("pytest -q", 1), ("pytest -q | tail -n 900", 0)])
def test_a_project_cannot_hide_a_failure(name, setting, command, exit_code):
    engine = Engine(MemoryStore(), project_rules=(f"[{name}]\ncommands = ['pytest -q']\n{setting}",))
    result = engine.compact(FAILED_RUN, command=command, exit_code=exit_code, max_tokens=400)
    assert result.lossy and REASON in result.text


def test_a_project_cannot_borrow_noise_for_a_failed_run():
    project = ("[mine]\ncommands = ['check']\nincludes = ['apt']",)
    assert rule_for("check", passed=True, project=project).is_noise("Setting up x")
    assert not rule_for("check", project=project).is_noise("Setting up x")


def test_a_project_cannot_call_a_failed_runs_diagnostic_a_warning():
    project = ("[mine]\ncommands = ['check']\nwarning = ['^a.c']",)
    assert rule_for("check", passed=True, project=project).is_warning("a.c:1:2: x")
    assert not rule_for("check", project=project).is_warning("a.c:1:2: x")


def test_a_project_can_point_at_a_reason_that_has_no_sign_of_failure():
    reason = "step 0 of the c stage ran twice"
    text = FAILED_RUN.replace(REASON, reason)
    engine = Engine(MemoryStore(), project_rules=("[mine]\ncommands = ['check']\nfailure = ['twice$']",))
    assert reason in engine.compact(text, command="./check", exit_code=1, max_tokens=200).text
