"""The rules, on output captured from the real tools."""

import tomllib
from pathlib import Path

import pytest

from tinyjuice.shell.catalogue import Catalogue, captured_rules
from tinyjuice.shell.policy import decide
from tinyjuice.text.terminal import clean_lines

FOLDER = Path(__file__).parents[3] / "fixtures" / "commands"
CASES = {
    f"{path.parent.name}/{name}": case
    for path in sorted(FOLDER.glob("*/cases.toml"))
    for name, case in tomllib.loads(path.read_text("utf-8")).items()
}


def output_of(name):
    return (FOLDER / f"{name}.txt").read_bytes().decode()


def test_the_rules_said_to_be_captured_are_those_with_fixtures():
    assert captured_rules() == {name.partition("/")[0] for name in CASES}
    assert {f"{path.parent.name}/{path.stem}" for path in FOLDER.glob("*/*.txt")} == set(CASES)
    passing, failing = ({name.partition("/")[0] for name in CASES if word in name} for word in ("/pass", "/fail"))
    assert len(passing & failing) >= 25


@pytest.mark.parametrize("name", CASES)
def test_the_rule_reads_its_tool_rightly(name):
    case, lines = CASES[name], clean_lines(output_of(name))
    rule = Catalogue().match(decide(case["command"], "allow-safe-inventory").argv)
    assert rule.name == name.partition("/")[0]
    assert any(map(rule.is_failure, lines)) == (case["exit_code"] != 0 or "conflict" in name)
    if "summary" in case:
        assert any(rule.is_summary(line) for line in lines if case["summary"] in line)
    signal = "\n".join(line for line in lines if not rule.is_noise(line))
    assert [each for each in case.get("keeps", []) if each not in signal] == []


@pytest.mark.parametrize("name", CASES)
def test_a_tight_view_keeps_the_reason_and_the_summary(engine, name):
    case, text = CASES[name], output_of(name)
    wanted = [*case.get("keeps", []), *filter(None, [case.get("summary")])]
    budget = case.get("max_tokens", 400 if case["exit_code"] else 200)
    result = engine.compact(text, command=case["command"], exit_code=case["exit_code"], max_tokens=budget)
    assert wanted and [each for each in wanted if each not in result.text] == []
    assert result.report.tokens_out <= budget


@pytest.mark.parametrize(
    "rule", ["pytest", "unittest", "jest", "vitest", "mocha", "node-test", "cargo-test", "go-test"]
)
def test_a_passing_run_shrinks_even_with_room_to_spare(engine, rule):
    report = engine.compact(output_of(f"{rule}/pass"), command=CASES[f"{rule}/pass"]["command"], exit_code=0).report
    assert report.tokens_out < min(200, report.tokens_in / 2)


@pytest.mark.parametrize("name", [name for name in CASES if name.endswith("test/fail")])
def test_a_failure_is_kept_when_a_filter_exits_0(engine, name):
    view = engine.compact(output_of(name), command=CASES[name]["command"] + " 2>&1 | tail -500", exit_code=0).text
    assert [each for each in CASES[name]["keeps"] if each not in view] == []
