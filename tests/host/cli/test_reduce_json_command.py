import json

import pytest
from click.testing import CliRunner

from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.runtime import Runtime

LOG = "".join(f"test_a.py::test_{number} PASSED [ 50%]\n" for number in range(900))
FAILED = f"{LOG}FAILED test_a.py::test_tax - assert 36 == 35\n1 failed, 900 passed in 0.2s\n"


def reduce(payload):
    result = CliRunner().invoke(cli, ["reduce-json"], input=json.dumps(payload))
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def original_of(response):
    return Runtime().context().engine.retrieve(response["rawRef"]["id"]).text


@pytest.mark.parametrize(
    "fields",
    [
        {"command": "pytest -v", "combinedText": FAILED, "stdout": "ignored", "toolCallId": "unknown to us"},
        {"argv": ["pytest", "-v"], "stdout": FAILED, "combinedText": "", "stderr": None},
    ],
)
@pytest.mark.parametrize("enveloped", [False, True])
def test_both_request_shapes_give_the_fields_that_clients_read(fields, enveloped):
    given = {"toolName": "exec", "exitCode": 1, **fields}
    response = reduce({"input": given, "options": {"classifier": "tests/pytest"}} if enveloped else given)
    text = response["inlineText"]
    assert "assert 36 == 35" in text and "exit 1" in text and original_of(response) == FAILED
    assert response["stats"] == {"rawChars": len(FAILED), "reducedChars": len(text), "ratio": len(text) / len(FAILED)}
    assert response["classification"] == {
        "family": "log",
        "confidence": 1,
        "matchedReducer": "pytest",
        "matchedCommand": "pytest -v",
    }
    assert response["compaction"]["authoritative"] is True


def test_options():
    def with_options(**options):
        given = {"toolName": "exec", "command": "uv run pytest", "stdout": FAILED, "exitCode": 1}
        return reduce({"input": given, "options": options})

    assert with_options(raw=True)["inlineText"] == FAILED and "rawRef" not in with_options(raw=True)
    assert with_options(noOmit=True)["compaction"]["authoritative"] is False
    assert original_of(with_options(raw=True, store=True)) == FAILED
    assert with_options(trace=True)["trace"]["normalizedArgv"] == ["pytest"]


def test_max_inline_chars_lowers_the_budget():
    text = "".join(f"error: the configuration of component {number * 7919:x} is incomplete\n" for number in range(900))
    response = reduce({"input": {"toolName": "exec", "stdout": text}, "options": {"maxInlineChars": 1200}})
    assert len(response["inlineText"]) <= 1200 and original_of(response) == text


@pytest.mark.parametrize(
    ("fields", "text"),
    [({"command": "cat f", "stdout": LOG}, LOG), ({"stdout": "a\ud800", "stderr": "b"}, "a\ud800\nb"), ({}, "")],
    ids=["file", "short", "empty"],
)
def test_what_is_not_compacted_comes_back_as_given(fields, text):
    response = reduce({"toolName": "exec", **fields})
    assert (response["inlineText"], response["stats"]["ratio"]) == (text, 1)


@pytest.mark.parametrize(
    ("payload", "message"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "must be an object"),
        ('{"stdout": "a"}', "toolName"),
        ('{"toolName": "x", "exitCode": "1"}', "exitCode"),
        ('{"input": {"toolName": "x"}, "options": {"maxInlineChars": 0}}', "maxInlineChars"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_request_exits_1_and_names_the_cause(payload, message):
    result = CliRunner().invoke(cli, ["reduce-json"], input=payload)
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr


def test_record_stats_false_leaves_no_record():
    reduce({"input": {"toolName": "exec", "stdout": FAILED}, "options": {"recordStats": False}})
    assert Runtime().ledger.calls() == []


def test_a_store_that_ends_with_the_process_gives_no_token(monkeypatch):
    monkeypatch.setenv("TINYJUICE_STORE", "memory")
    response = reduce({"input": {"toolName": "exec", "stdout": FAILED}, "options": {"store": True}})
    assert response["inlineText"] == FAILED and "rawRef" not in response
