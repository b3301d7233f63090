"""Logs that only resemble structured output must reach the log compressor, which knows what a failure is."""

from json import dumps

import pytest

from tests.engine.compressors.data_helpers import FIXTURES, request, sample
from tinyjuice.compressors import csv, diff, json, listing, matches

KINDS = [module.COMPRESSOR for module in (json, diff, matches, listing, csv)]
BUILD = "".join(f"Compiling unit {n} of the project\n" for n in range(100))


def claims(text):
    return [kind.kind for kind in KINDS if kind.detect(request(text))]


@pytest.mark.parametrize(
    "line",
    [
        "src/m{n}.c:{n}:5: error: 'x' undeclared",
        "src/m{n}.py:{n}: note: see here",
        "pkg/m{n}.py:{n}:1: F401 `os` imported but unused",
        "./m{n}.go:{n}:2: undefined: x",
        "docs/m{n}.md:{n}:81 MD013/line-length Line length",
        "src/m{n}.ts:{n}:3 - error TS2304: Cannot find name",
        "lib/m{n}.rb:{n}:in `call'",
        "2026-03-02 10:00:{n:02},123 INFO worker started, pid {n}",
        "10:00:{n:02} started",
        "build\tRun tests\t2026-03-02T10:00:{n:02}Z step {n}",
        "ok  \texample.com/pkg{n}\t0.{n}s",
        "tests/test_{n}.py::test_it PASSED",
        "tests/test_{n}.py ....F",
        "\tmodified:   src/m{n}.py",
        "INFO:app.worker:job {n}",
        "Downloading packages/p{n}.whl",
        "We met, talked about item {n}, and left.",
        "├── left-pad@1.{n}.0",
        '10:00:{n:02} INFO {{"id": {n}}}',
    ],
)
def test_lookalikes(line):
    assert claims("".join(line.format(n=n) + "\n" for n in range(60))) == []


@pytest.mark.parametrize(
    "path",
    sorted(path for kind in KINDS for path in FIXTURES.glob(f"samples/{kind.kind}/*")),
    ids=lambda path: path.name,
)
def test_a_sample_is_claimed_alone_but_not_inside_a_log(path):
    text = sample(f"{path.parent.name}/{path.name}")
    assert claims(text) == [path.parent.name]
    assert claims(BUILD + text) == []
    assert claims(f"{text}\n{BUILD * 3}") == []


def test_json_is_json_under_a_command_that_usually_prints_a_log(engine):
    findings = [{"code": "F401", "filename": f"shop/part{n}.py", "row": n} for n in range(400)]
    command = "ruff check --output-format json"
    assert engine.compact(dumps(findings, indent=2), command=command, exit_code=1).report.kind == "json"
    assert engine.compact("[1/9] Building cart.o\n" * 900, command="ninja").report.kind == "log"
