"""How much labelled failure evidence a view keeps, at how many tokens and how fast, beside tail and grep-tail.

    python benchmarks/logs.py [--budgets 1000 2000] [--half tune|check] [--data FOLDER]
    python benchmarks/logs.py --check

FOLDER holds logchunks.jsonl.xz, logdx.jsonl.xz and loghub.jsonl.xz. A case is {id, text, exit_code, evidence}, where
evidence lists facts, each a list of accepted spellings without colour or white space. Recall is the share of a case's
facts that its view shows, averaged over cases. Speed is CPU time, as a multiple of grep-tail's in the same run.

The logs and labels are from LogChunks (Brandt, Panichella, Zaidman, Beller; CC-BY-4.0), LogDx-CI (Bowen Qin;
CC-BY-4.0) and Loghub (Zhu, He, He, Liu, Lyu).
"""

import argparse
import json
import lzma
import re
import statistics
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tinyjuice import Engine, MemoryStore
from tinyjuice.text.tokens import count_each, count_tokens

Case = dict[str, Any]
Method = Callable[[Case, Any], str]

DATA = Path(__file__).resolve().parents[2] / "shared" / "evidence" / "logs"
SETS = ("logchunks", "logdx", "loghub")
HALVES = ("tune", "check")
# For --check: the set, the budget, every how many cases are scored, and the least recall.
FLOORS = (
    ("logchunks", 2000, 2, 0.93),
    ("logchunks", None, 2, 0.93),
    ("logchunks", 1000, 2, 0.87),
    ("logdx", 2000, 1, 0.96),
    ("logdx", None, 1, 0.96),
    ("loghub", 2000, 1, 0.94),
)

# The baselines and the matching clean text in their own way, so that no change to the engine can move them.
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_STAMP = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ")
_ALARM = re.compile(r"error|fail|fatal|panic|exception|traceback|assert", re.IGNORECASE)
_SPACE = re.compile(r"[\s\x00-\x1f]+")


@dataclass(frozen=True)
class Score:
    recall: float
    mean_tokens: float
    cpu_seconds: float


def load(name: str, folder: Path) -> list[Case]:
    with lzma.open(folder / f"{name}.jsonl.xz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def half_of(case: Case) -> str:
    """Weights are fitted on the projects of "tune". An id names its project before "/failed/", or is one itself."""
    return HALVES[zlib.crc32(case["id"].partition("/failed/")[0].encode()) % 2]


def tinyjuice(case: Case, budget: int | None) -> str:
    return Engine(MemoryStore()).compact(case["text"], exit_code=case["exit_code"], max_tokens=budget).text


def tail(case: Case, budget: int) -> str:
    lines = _plain_lines(case["text"])
    return _fill(lines, reversed(range(len(lines))), budget)


def grep_tail(case: Case, budget: int) -> str:
    """The last 20 lines, then alarming lines with context from the end up, then more tail."""
    lines = _plain_lines(case["text"])
    upward = range(len(lines) - 1, -1, -1)
    hits = (near for i in upward if _ALARM.search(lines[i]) for near in range(max(i - 3, 0), min(i + 9, len(lines))))
    return _fill(lines, [*upward[:20], *hits, *upward], budget)


METHODS: dict[str, Method] = {"tinyjuice": tinyjuice, "grep-tail": grep_tail, "tail": tail}


def recall(case: Case, view: str) -> float:
    shown = _SPACE.sub("", _COLOUR.sub("", view))
    return statistics.fmean(any(spelling in shown for spelling in fact) for fact in case["evidence"])


def score(cases: Sequence[Case], method: Method, budget: int | None) -> Score:
    method(cases[0], budget)  # loads the vocabulary and compiles patterns, which a server does once
    started = time.process_time()
    views = [method(case, budget) for case in cases]
    seconds = time.process_time() - started
    return Score(statistics.fmean(map(recall, cases, views)), statistics.fmean(map(count_tokens, views)), seconds)


def _plain_lines(text: str) -> list[str]:
    frames = (line.rstrip().rpartition("\r")[2][:400] for line in _STAMP.sub("", _COLOUR.sub("", text)).split("\n"))
    return [line for line in frames if line]


def _fill(lines: list[str], order: Iterable[int], budget: int) -> str:
    kept: set[int] = set()
    for index in order:
        if index not in kept:
            budget -= count_each([lines[index] + "\n"])[0]
            if budget < 0:
                break
            kept.add(index)
    return "\n".join(lines[index] for index in sorted(kept))


def _holds_floors(folder: Path) -> bool:
    cases = {name: load(name, folder) for name in SETS}
    held = True
    for name, budget, every, floor in FLOORS:
        found = score(cases[name][::every], tinyjuice, budget).recall
        verdict = "" if found >= floor else ", DROPPED"
        print(f"{name} at {budget or 'no budget'}: recall {found:.3f}, floor {floor:.3f}{verdict}")
        held &= found >= floor
    return held


def _print_table(folder: Path, names: Sequence[str], budgets: Sequence[int], half: str | None) -> None:
    print(f"{'set':<10}{'cases':>6}{'budget':>7}  {'method':<10}{'recall':>7}{'tokens':>7}{'speed':>7}")
    for name in names:
        cases = [case for case in load(name, folder) if half in (None, half_of(case))]
        for budget in budgets:
            scores = {title: score(cases, method, budget) for title, method in METHODS.items()}
            for method, found in scores.items():
                speed = scores["grep-tail"].cpu_seconds / found.cpu_seconds
                figures = f"{found.recall:7.3f}{found.mean_tokens:7.0f}{speed:6.2f}x"
                print(f"{name:<10}{len(cases):6}{budget:7}  {method:<10}{figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA, metavar="FOLDER")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--budgets", nargs="+", type=int, default=[1000, 2000])
    parser.add_argument("--half", choices=HALVES, help="score only these projects")
    parser.add_argument("--check", action="store_true", help="fail if recall on a fixed sample is below its floor")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder; name the labelled logs with --data")
    if arguments.check:
        sys.exit(0 if _holds_floors(arguments.data) else 1)
    _print_table(arguments.data, arguments.sets, arguments.budgets, arguments.half)


if __name__ == "__main__":
    main()
