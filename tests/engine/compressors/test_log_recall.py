"""A floor on recall that needs no outside data: the project's own captured failures, with no command as a hint."""

import tomllib
from pathlib import Path

import pytest

from benchmarks import logs

FOLDER = Path(__file__).parents[3] / "fixtures" / "failures"
CASES = [
    {
        "id": name,
        "text": (FOLDER / f"{name}.txt").read_bytes().decode(),
        "exit_code": labels["exit_code"],
        "evidence": [["".join(line.split())] for line in labels["keeps"]],
    }
    for name, labels in tomllib.loads((FOLDER / "cases.toml").read_text("utf-8")).items()
]
# By budget. Each is a line or two under what was measured: 0.69, 0.76 and 0.91.
FLOORS = {250: 0.64, 300: 0.71, 400: 0.86}


def head_and_tail(case, budget):
    upside_down = {"text": "\n".join(reversed(case["text"].split("\n")))}
    return logs.tail(upside_down, budget // 2) + logs.tail(case, budget // 2)


def test_every_capture_is_labelled_with_its_own_lines():
    assert {case["id"] for case in CASES} == {path.stem for path in FOLDER.glob("*.txt")}
    assert [case["id"] for case in CASES if logs.recall(case, case["text"]) < 1] == []


@pytest.mark.parametrize("budget", FLOORS)
def test_a_tight_view_explains_failures_that_head_and_tail_miss(budget):
    assert logs.score(CASES, head_and_tail, budget).recall < 0.25
    recalls = {case["id"]: logs.recall(case, logs.tinyjuice(case, budget)) for case in CASES}
    assert sum(recalls.values()) / len(CASES) >= FLOORS[budget], recalls
