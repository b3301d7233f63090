"""Seeded inputs of each content kind, at any size, for the speed benchmarks."""

import json
import random
from collections.abc import Callable, Iterator
from itertools import count

WORDS = (
    *("cache", "request", "handler", "session", "worker", "queue", "parser", "buffer", "socket", "timeout"),
    *("schema", "index", "record", "client", "server", "retry", "stream", "header", "payload", "config"),
    *("module", "thread", "shard", "replica", "commit", "branch", "token", "router", "metric", "tenant"),
)


def _name(chance: random.Random, parts: int = 2) -> str:
    return "_".join(chance.choices(WORDS, k=parts))


def _sentence(chance: random.Random) -> str:
    subject, thing, other, place = chance.sample(WORDS, 4)
    verb = chance.choice(["keeps", "reads", "must not drop", "replaces", "waits for", "is checked against"])
    detail = chance.choice(["", "", f" after {chance.randrange(900)} ms", f" when {_name(chance)} is set"])
    return f"The {subject} {verb} the {thing} of each {other} in that {place}{detail}."


def _record(chance: random.Random, number: int) -> dict[str, object]:
    status = "error" if chance.random() < 0.002 else chance.choice(["active", "idle", "done"])
    return {"id": number, "name": _name(chance), "status": status, "ms": round(chance.gauss(90, 9), 2), "zone": "eu-1"}


def _log(chance: random.Random, number: int) -> str:
    if chance.random() < 0.002:
        return f"src/{_name(chance)}.c:{chance.randrange(900)}:5: error: '{_name(chance)}' undeclared\n"
    return f"[{number}] Building C object src/{chance.choice(WORDS)}/{_name(chance)}.c.o\n"


def _diff(chance: random.Random, number: int) -> str:
    path = f"src/{_name(chance)}_{number}.py"

    def lines(sign: str, amount: int) -> str:
        return "".join(f"{sign}    {_name(chance)} = {_name(chance)}({chance.randrange(99)})\n" for _ in range(amount))

    hunks = (f"@@ -{at},8 +{at},9 @@\n{lines(' ', 3)}{lines('-', 2)}{lines('+', 3)}{lines(' ', 3)}" for at in (10, 90))
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n{''.join(hunks)}"


def _html(chance: random.Random, number: int) -> str:
    text = " ".join(_sentence(chance) for _ in range(6))
    return f'<h2>Part {number}</h2><p>{text} <a href="/{number}">More</a></p><pre>{_name(chance)}()</pre>\n'


def _code(chance: random.Random, number: int) -> str:
    body = "".join(f"    {_name(chance)} = {_name(chance)}(value, {chance.randrange(99)})\n" for _ in range(10))
    return (
        f'def {_name(chance)}_{number}(value: int) -> int:\n    """{_sentence(chance)}"""\n{body}    return value\n\n\n'
    )


def _cell(chance: random.Random, number: int) -> str:
    output = {"output_type": "stream", "name": "stdout", "text": [_log(chance, step) for step in range(10)]}
    return json.dumps({"cell_type": "code", "source": [_code(chance, number)], "outputs": [output]}) + ",\n"


def _turn(chance: random.Random, number: int) -> str:
    arguments = json.dumps({"command": f"make {_name(chance)}"})
    call = {"id": f"c{number}", "type": "function", "function": {"name": "shell", "arguments": arguments}}
    result = {
        "role": "tool",
        "tool_call_id": f"c{number}",
        "content": "".join(_log(chance, step) for step in range(30)),
    }
    reply = {"role": "assistant", "content": _sentence(chance), "tool_calls": [call]}
    return f"{json.dumps(reply)}\n{json.dumps(result)}\n"


# kind: (file name, opening, the repeated part, closing)
KINDS: dict[str, tuple[str, str, Callable[[random.Random, int], str], str]] = {
    "log": ("", "", _log, "make: *** [all] Error 2\n"),
    "json": ("", '{"items": [', lambda chance, number: json.dumps(_record(chance, number)) + ", ", '{"id": -1}]}'),
    "csv": (
        "",
        "id,name,status,ms,zone\n",
        lambda chance, number: ",".join(map(str, _record(chance, number).values())) + "\n",
        "",
    ),
    "diff": ("", "", _diff, ""),
    "matches": (
        "",
        "",
        lambda chance, number: f"src/file_{number // 9}.py:{number % 9 * 7 + 1}:    {_name(chance)} = cache.get(key)\n",
        "",
    ),
    "listing": (
        "",
        "",
        lambda chance, number: f"./src/d{number // 400}/e{number // 20}/{_name(chance)}_{number}.py\n",
        "",
    ),
    "html": ("", "<!doctype html><html><body><main>", _html, "</main></body></html>"),
    "prose": ("", "", lambda chance, _: " ".join(_sentence(chance) for _ in range(5)) + "\n\n", ""),
    "code": ("module.py", "", _code, ""),
    "notebook": ("notes.ipynb", '{"cells": [', _cell, '{"cell_type": "code", "source": []}], "nbformat": 4}'),
    "transcript": (
        "",
        '{"role": "user", "content": "Find why the build fails."}\n',
        _turn,
        '{"role": "assistant", "content": "A header is missing in src/cache.c:12."}\n',
    ),
}


def make(kind: str, size: int, seed: int = 0) -> str:
    _, opening, part, closing = KINDS[kind]

    def parts() -> Iterator[str]:
        chance, room = random.Random(seed), size
        for number in count():
            if room <= 0:
                return
            text = part(chance, number)
            room -= len(text)
            yield text

    return "".join([opening, *parts(), closing])


def hints(kind: str) -> dict[str, str]:
    return {"path": KINDS[kind][0]}
