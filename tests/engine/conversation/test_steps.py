import json

import pytest

from tests.engine.conversation.test_codex_transcripts import direct, response
from tests.engine.conversation.test_subagent_reports import sample
from tinyjuice.conversation import Arguments, Output, Reset, StepReader, Words


def read(*records):
    reader = StepReader()
    lines = [record if isinstance(record, str) else json.dumps(record) for record in records]
    return [(agent, step) for agent, steps in map(reader.read, lines) for step in steps]


def outputs(*records):
    return [step for _, step in read(*records) if isinstance(step, Output)]


def claude(role, content, **fields):
    return {"type": role, "message": {"role": role, "content": content}, **fields}


def claude_call(tool, arguments, text, key="c", is_error=False, **fields):
    return [
        claude("assistant", [{"type": "tool_use", "id": key, "name": tool, "input": arguments}], **fields),
        claude("user", [{"type": "tool_result", "tool_use_id": key, "content": text, "is_error": is_error}], **fields),
    ]


def test_both_hosts_give_the_same_output_for_the_same_work():
    ours, theirs = (outputs(*sample(name).splitlines()) for name in ("claude-code.jsonl", "codex.jsonl"))
    assert (ours[0].host, theirs[0].host) == ("claude-code", "codex")
    for run in ours[0], theirs[0]:
        assert (run.command, run.program, run.exit_code) == ("python -m pytest", "pytest", 1)
        assert run.text.startswith("=====")
    assert (ours[1].tool, theirs[1].program) == ("Read", "cat")
    assert ours[1].text.strip() == theirs[1].text.strip()


@pytest.mark.parametrize("gutter", ["{:6}\t", "{:6}→", "{}\t"])
def test_a_read_loses_its_gutter_and_the_hosts_reminder_but_no_number_of_its_own(gutter):
    lines = ["1\tone", "", "  22"]
    shown = "\n".join(gutter.format(number) + line for number, line in enumerate(lines, 9))
    shown += "\n\n<system-reminder>\nTake care.\n</system-reminder>\n"
    assert outputs(*claude_call("Read", {"file_path": "a.tsv"}, shown))[0].text == "\n".join(lines)


@pytest.mark.parametrize(
    ("shown", "exit_code", "is_whole"),
    [
        ("Exit code: 2\nWall time: 0.2 seconds\nTotal output lines: 9\nOutput:\nok\n", 2, True),
        ("Chunk ID: 1a\nWall time: 1 seconds\nProcess exited with code 0\nOutput:\nok\n", 0, True),
        ("Chunk ID: 1a\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\nok\n", None, False),
        ('{"output": "ok\\n", "metadata": {"exit_code": 3}}', 3, True),
        ("ok\n", None, True),
    ],
)
def test_codex_output_loses_its_header(shown, exit_code, is_whole):
    [output] = outputs(*direct("c", shown))
    assert (output.text, output.exit_code, output.is_whole) == ("ok\n", exit_code, is_whole)


def test_what_a_script_ran_is_not_counted_beside_what_it_printed():
    printed = outputs(*sample("codex-scripts.jsonl").splitlines())
    assert {(output.tool, output.exit_code) for output in printed} == {("exec", None)}
    assert [output.program for output in printed] == ["pytest", "cat", "nl", "grep", "", "pytest"]


def test_a_codex_subagent_owns_its_file_even_where_that_repeats_its_parents():
    child = {"type": "session_meta", "payload": {"id": "child", "source": {"subagent": "review"}}}
    parent = {"type": "session_meta", "payload": {"id": "parent", "source": "cli"}}
    assert {agent for agent, _ in read(child, parent, *direct("c", "ok"))} == {"child"}
    assert {agent for agent, _ in read(parent, *direct("c", "ok"))} == {""}


def test_each_side_chain_is_an_agent():
    steps = read(
        claude("user", "main"),
        claude("user", "a", isSidechain=True, uuid="a1", parentUuid=None),
        claude("user", "b", isSidechain=True, uuid="b1", parentUuid=None),
        claude("assistant", "a", isSidechain=True, uuid="a2", parentUuid="a1"),
        claude("user", "named", isSidechain=True, agentId="n"),
        claude("user", "streamed", parent_tool_use_id="t"),
    )
    assert [agent for agent, _ in steps] == ["", "a1", "b1", "a1", "n", "t"]


def test_a_compaction_is_a_reset_and_then_its_summary():
    expected = [("", Reset()), ("", Words("user", "So far"))]
    assert read({"type": "system", "subtype": "compact_boundary"}, claude("user", "So far")) == expected
    assert read({"type": "compacted", "payload": {"message": "So far"}}) == expected


def test_arguments_are_the_strings_as_the_agent_meant_them():
    call = response("function_call", call_id="c", name="edit", arguments='{"edits": [{"old": "a\\nb", "count": 1}]}')
    assert read(call) == [("", Arguments("a\nb"))]


@pytest.mark.parametrize(
    ("command", "program"),
    [("cd api && CI=1 npx jest | tail", "jest"), ("echo start; git diff", "git"), ("echo hi", "echo"), ("cd x", "")],
)
def test_a_command_goes_by_the_program_that_does_its_work(command, program):
    assert outputs(*direct("c", "", command))[0].program == program
