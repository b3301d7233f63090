"""Replay an agent's history, with and without compaction: tokens sent, cost with a prompt cache, and retrievability.

The tool output is real: files of this repository at one fixed commit, searches and git commands run on that commit,
and the build and test output captured in its fixtures/commands. The choice of calls is scripted and seeded. No model
runs, so the figures say nothing of solved tasks, and leave out the retrievals that an agent would make.
"""

import argparse
import hashlib
import json
import random
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from tinyjuice import MemoryStore
from tinyjuice.conversation import ContextBudget, cache_breakpoints, compact, from_anthropic, to_anthropic
from tinyjuice.conversation.window import history_tokens, text_tokens
from tinyjuice.secrets import mask

REPOSITORY = Path(__file__).resolve().parents[1]
REVISION = "26cceaf26b057df6b771d80e422ae58f00abe7b6"  # fixed, so that editing the project does not move the figures
CACHE_READ, CACHE_WRITE = 0.1, 1.25  # of the input price, as for Anthropic's five-minute cache
TARGET = 0.6
CONTEXTS = (32_000, 64_000, 128_000, 200_000)
OTHER_RECENT_TURNS = (5, 20, None)  # tried on the largest context, beside the default
HOST_LIMIT_CHARS = 30_000  # hosts cut longer output, so the baseline is not credited with it
TURNS_A_REQUEST = 20
SYSTEM = "You are a coding agent. Read before you edit, run the tests, and report what you changed."
TOKEN = re.compile(r'tokenjuice_retrieve\(token=\\?"([0-9a-f]{16})')

Json = dict[str, Any]
Call = tuple[str, Json, str]


class Workbench:
    """Makes calls in the mix of a coding task: mostly reads and searches, then commands, and a few writes."""

    def __init__(self, seed: int, revision: str) -> None:
        self.random, self.revision = random.Random(seed), revision
        self.commits = self._git("rev-list", revision).split()
        if not self.commits:
            raise SystemExit(f"This checkout has no commit {revision}. Fetch its history, or give --revision HEAD.")
        paths = self._git("ls-tree", "-r", "--name-only", revision).splitlines()
        self.sources = [path for path in paths if re.fullmatch(r"(?:engine|tinyjuice_mcp)/.*\.py", path)]
        self.captures = [path for path in paths if re.fullmatch(r"fixtures/commands/.*/.*\.txt", path)]

    def call(self) -> Call:
        kinds = {self.read: 35, self.search: 20, self.captured: 25, self.git: 10, self.write: 10}
        name, arguments, output = self.random.choices(list(kinds), list(kinds.values()))[0]()
        return name, arguments, output[:HOST_LIMIT_CHARS]

    def read(self) -> Call:
        path, text = self._source()
        return "read_file", {"path": path}, text

    def write(self) -> Call:
        path, text = self._source()
        return "write_file", {"path": path, "content": text}, f"Wrote {path}"

    def search(self) -> Call:
        name = self.random.choice(re.findall(r"(?:def|class) (\w{5,})", self._source()[1]) or ["import"])
        hits = self._git("grep", "-nw", name, self.revision, "--", "*.py")
        return "grep", {"pattern": name}, hits.replace(f"{self.revision}:", "")

    def captured(self) -> Call:
        path = PurePosixPath(self.random.choice(self.captures))
        output = self._git("show", f"{self.revision}:{path}")
        return "bash", {"command": path.parent.name}, f"Exit code {int(path.stem.startswith('fail'))}\n{output}"

    def git(self) -> Call:
        words = self.random.choice([("log", "-5", "--stat"), ("show", "--stat"), ("log", "-20", "--oneline")])
        words += (self.random.choice(self.commits)[:10],)
        return "bash", {"command": " ".join(("git", *words))}, f"Exit code 0\n{self._git(*words)}"

    def _source(self) -> tuple[str, str]:
        path = self.random.choice(self.sources)
        return path, self._git("show", f"{self.revision}:{path}")

    def _git(self, *words: str) -> str:
        return subprocess.run(["git", *words], cwd=REPOSITORY, capture_output=True).stdout.decode(errors="replace")


def scripted_turns(count: int, bench: Workbench) -> Iterator[list[Json]]:
    """For each request, the messages added since the last one."""
    for turn in range(count):
        if turn % TURNS_A_REQUEST == 0:
            answer = [{"role": "assistant", "content": "That part is done, and the tests pass."}] * bool(turn)
            yield [*answer, {"role": "user", "content": f"Review {bench.random.choice(bench.sources)} and mend it."}]
            continue
        calls = {f"toolu_{turn}_{n}": bench.call() for n in range(bench.random.choice([1, 1, 1, 2]))}
        uses = [{"type": "tool_use", "id": key, "name": call[0], "input": call[1]} for key, call in calls.items()]
        results = [{"type": "tool_result", "tool_use_id": key, "content": call[2]} for key, call in calls.items()]
        words = {"type": "text", "text": "I will look at this next, then decide what to change."}
        yield [{"role": "assistant", "content": [words, *uses]}, {"role": "user", "content": results}]


@dataclass
class Meter:
    """Prices requests as a prefix cache would: it reads the longest prefix that an earlier breakpoint wrote."""

    sent: int = 0
    cost: float = 0
    peak: int = 0
    cached: set[bytes] = field(default_factory=set)
    sizes: dict[str, int] = field(default_factory=dict)

    def request(self, messages: list[Json]) -> None:
        breakpoints = {index for index, _ in cache_breakpoints(messages)}
        prefix, tokens, read, written = hashlib.sha256(), text_tokens(SYSTEM), 0, []
        for index, message in enumerate(messages):
            text = json.dumps(message)
            if text not in self.sizes:
                self.sizes[text] = history_tokens(from_anthropic([message]))
            prefix.update(text.encode())
            tokens += self.sizes[text]
            read = tokens if prefix.digest() in self.cached else read
            written += [prefix.digest()] * (index in breakpoints)
        self.cached.update(written)
        self.sent += tokens
        self.cost += read * CACHE_READ + (tokens - read) * CACHE_WRITE
        self.peak = max(self.peak, tokens)


def replay(turns: list[list[Json]], budget: ContextBudget | None) -> tuple[Meter, str, bool]:
    meter, store, messages = Meter(), MemoryStore(), list[Json]()
    compactions = summaries = 0
    for added in turns:
        messages += added
        if budget:
            outcome = compact(from_anthropic(messages), store, budget)
            messages = to_anthropic(outcome.messages)
            compactions += outcome.tokens_after < outcome.tokens_before
            summaries += outcome.replaced > 0
        meter.request(messages)
    dropped = set(tool_texts([message for added in turns for message in added])) - set(tool_texts(messages))
    reachable = reachable_texts(json.dumps(messages), store)
    found = sum(any(mask(text).text in original for original in reachable) for text in dropped)
    return meter, f"{compactions} ({summaries}) | {found} of {len(dropped)}", found == len(dropped)


def tool_texts(messages: list[Json]) -> Iterator[str]:
    """Every result, and every file that a call wrote."""
    blocks = (block for message in messages if isinstance(message["content"], list) for block in message["content"])
    return filter(None, (block.get("content") or block.get("input", {}).get("content") for block in blocks))


def reachable_texts(shown: str, store: MemoryStore) -> list[str]:
    """What can be had from the tokens in the final history, and from the tokens in what those give."""
    texts: dict[str, str] = {}
    pending = TOKEN.findall(shown)
    while pending:
        token = pending.pop()
        if token not in texts and token in store:
            texts[token] = store.get(token).text
            pending += TOKEN.findall(texts[token])
    return list(texts.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--revision", default=REVISION)
    options = parser.parse_args()
    turns = list(scripted_turns(options.turns, Workbench(options.seed, options.revision)))
    baseline, _, _ = replay(turns, None)
    print(f"{options.turns} turns. An eighth of the context is reserved for output.")
    print(f"Cost is in input tokens, with cache reads at {CACHE_READ} and writes at {CACHE_WRITE}.\n")
    columns = f"sent | fewer | {TARGET:.0%} met | cost | cheaper | peak | batches (summaries) | retrievable"
    print(f"| context, recent turns | {columns} |")
    print("| --- " * 9 + "|")
    print(f"| no compaction | {baseline.sent:,} | | | {baseline.cost:,.0f} | | {baseline.peak:,} | | |")
    nothing_lost = True
    defaults = [ContextBudget(context, context // 8, overhead_tokens=text_tokens(SYSTEM)) for context in CONTEXTS]
    for budget in defaults + [replace(defaults[-1], recent_turns=count) for count in OTHER_RECENT_TURNS]:
        setting = f"{budget.context_tokens:,}, {budget.recent_turns}{' (default)' * (budget in defaults)}"
        meter, details, whole = replay(turns, budget)
        fewer, cheaper = 1 - meter.sent / baseline.sent, 1 - meter.cost / baseline.cost
        print(
            f"| {setting} | {meter.sent:,} | {fewer:.0%} | {'yes' if fewer >= TARGET else 'no'} "
            f"| {meter.cost:,.0f} | {cheaper:.0%} | {meter.peak:,} | {details} |"
        )
        nothing_lost &= whole
    if not nothing_lost:
        raise SystemExit("A dropped result was not retrievable.")


if __name__ == "__main__":
    main()
