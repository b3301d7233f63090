import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.engine.conversation.histories import FORMATS, TOKEN, check_request, output, reads, step, user
from tinyjuice_mcp.cli import cli

TRANSCRIPT = Path(__file__).parents[3] / "fixtures/samples/transcript/codex.jsonl"


@pytest.fixture
def history(tmp_path):
    def invoke(command, data, budget=3000, *options):
        path = tmp_path / "my history é.JSON"
        path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        return CliRunner().invoke(cli, ["history", command, str(path), "--max-tokens", str(budget), *options])

    return invoke


@pytest.mark.parametrize("style", FORMATS)
def test_compact_prints_the_same_format_and_its_tokens_outlive_it(history, style):
    messages = [user("Go."), *reads("a", 10, style)]
    done = history("compact", messages)
    assert done.exit_code == 0
    assert "8 digested, 0 summarised" in done.stderr
    check_request(json.loads(done.stdout), style)
    assert json.loads(done.stdout)[-4:] == messages[-4:]
    assert CliRunner().invoke(cli, ["retrieve", TOKEN.search(done.stdout)[1]]).stdout == output("a0")
    assert history("compact", done.stdout_bytes).stdout == done.stdout


def test_a_whole_request_keeps_its_other_fields_and_they_count(history):
    request = {"model": "m", "system": output("rule", 100), "messages": [user("Go."), *reads("a", 5, "anthropic")]}
    assert json.loads(history("compact", request["messages"]).stdout) == request["messages"]
    written = json.loads(history("compact", request).stdout)
    assert written["messages"] != request["messages"]
    assert written | {"messages": []} == request | {"messages": []}


def test_numbers_and_half_surrogates_stay_as_written(history):
    text = json.dumps([user("\ud83d é"), *step(("a", "f", {"n": "@"}, "ok"), style="anthropic")])
    written = history("compact", text.replace('"@"', "[1.10, 1e400, 9007199254740993]").encode()).stdout
    assert "[1.10, 1e400, 9007199254740993]" in written
    assert '"\\ud83d é"' in written


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(history, encoding):
    messages = json.dumps([user("Café 漢字"), *reads("a", 10)], indent=2, ensure_ascii=False)
    saved = messages.replace("\n", "\r\n").encode(encoding)
    assert history("compact", saved).stdout == history("compact", messages.encode()).stdout != ""
    transcript = TRANSCRIPT.read_text(encoding="utf-8")
    reports = [
        history("report", data).stdout
        for data in (transcript.replace("\n", "\r\n").encode(encoding), transcript.encode())
    ]
    assert reports[0].splitlines()[1:-1] == reports[1].splitlines()[1:-1] != []


def test_over_budget_prints_the_history_and_says_so(history):
    messages = [user(output("pasted", 100))]
    done = history("compact", messages, 200)
    assert (done.exit_code, json.loads(done.stdout)) == (3, messages)
    assert "protected messages alone are over budget" in done.stderr


def test_no_token_is_printed_that_would_end_with_the_command(history):
    messages = [user("Go."), *reads("a", 10)]
    done = history("compact", messages, 3000, "--store", "memory")
    assert (done.exit_code, json.loads(done.stdout)) == (3, messages)
    assert "give --store a path" in done.stderr
    assert "give --store a path" in history("report", messages, 3000, "--store", "memory").stderr


@pytest.mark.parametrize(
    ("command", "data", "said"),
    [
        ("compact", b"", "The file is empty"),
        ("compact", b'[{"role": }]', "not JSON: Expecting value: line 1 column 11"),
        ("compact", b'{"a": 1}\n{"a": 2}\n', "use `tinyjuice history report`"),
        ("compact", {"a": 1}, "Expected a JSON list of messages"),
        ("compact", [user("a"), 7], "Message 2: it must be a JSON object"),
        ("compact", reads("a", 1) + reads("b", 1, "anthropic"), "mix OpenAI's format (tool) with Anthropic's"),
        ("compact", [user("a"), {"type": "function_call", "call_id": "c"}], "not items of the Responses API"),
        ("compact", b"[" * 100_000, "nested more than 200 levels"),
        ("report", b"plain words\n", "No assistant message was found"),
    ],
    ids=range(9),
)
def test_bad_input_gets_a_clear_error(history, command, data, said):
    done = history(command, data)
    assert (done.exit_code, done.stdout) == (1, "")
    assert said in done.stderr
