"""The hook's answers to each host's events, in the shapes that scripts/hosts finds in the real ones."""

import json
from itertools import count
from pathlib import Path

import pytest

from tests.real_hosts.project import ERROR, NOTES, SOURCE, STEPS
from tinyjuice import parse_footer
from tinyjuice.text import count_tokens
from tinyjuice_mcp.hook import notes, transcripts
from tinyjuice_mcp.hook.answers import answer
from tinyjuice_mcp.hook.events import is_worth_answering
from tinyjuice_mcp.hook.transcripts import Transcript
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.savings.summary import summarise

FAILURE = STEPS + ERROR + "\n"
A_READ = {"id": "first", "toolCalls": [{"name": "read_file", "status": "success"}]}
_calls = count()


class Conversation:
    def __init__(self, caller, root, home):
        self.caller, self.root = caller, root
        self.path = home / "tmp/chats/session.jsonl"
        self.path.parent.mkdir(parents=True)

    def write(self, *records):
        with self.path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    def send(self, event, *argv):
        event = {"session_id": "s-1", "cwd": str(self.root), "transcript_path": str(self.path)} | event
        if not is_worth_answering(event, list(argv), cheap=True):
            return None
        return json.loads(answer(event, list(argv), self.caller) or "null")

    def claude(self, tool, arguments, response, *argv, **fields):
        call = f"call_{next(_calls)}"
        self.write({"type": "progress", "id": call})
        event = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": arguments, "tool_use_id": call}
        reply = self.send(event | {"tool_response": response} | fields, *argv)
        return reply and reply["hookSpecificOutput"]["updatedToolOutput"]

    def is_repeat(self, **fields):
        output = self.claude("Bash", {"command": "sh report.sh"}, {"stdout": NOTES}, **fields)
        return bool(output) and len(output["stdout"]) < len(NOTES) / 4

    def read(self, *argv, total=0, **fields):
        lines = SOURCE.count("\n") + 1
        file = {"filePath": "/a/orders.py", "content": SOURCE, "startLine": 1, "numLines": lines}
        response = {"type": "text", "file": file | {"totalLines": total or lines}}
        return self.claude("Read", {"file_path": "/a/orders.py"}, response, *argv, **fields)

    def codex(self, response, exit_code=None, tool="Bash", call="call_", logged=""):
        call += str(next(_calls))
        self.write(
            {
                "type": "event_msg",
                "payload": {"item": {"id": call, "exit_code": exit_code, "aggregated_output": logged}},
            }
        )
        event = {"hook_event_name": "PostToolUse", "turn_id": "t", "tool_name": tool, "tool_use_id": call}
        return self.send(event | {"tool_input": {"command": "make"}, "tool_response": response})

    def gemini(self, content, tool="run_shell_command", arguments=None, *argv, is_main=True, **fields):
        arguments = arguments or {"command": "make"}
        if is_main:
            self.write({"id": f"step_{next(_calls)}", "toolCalls": [{"name": tool, "args": arguments}]})
        event = {"hook_event_name": "AfterTool", "tool_name": tool, "tool_input": arguments}
        return self.send(event | {"tool_response": {"llmContent": content}} | fields, *argv)

    def follow(self, reply):
        """As Gemini CLI does with a tail call."""
        assert list(reply) == ["hookSpecificOutput"]
        request = reply["hookSpecificOutput"]["tailToolCallRequest"]
        text = Path(request["args"]["file_path"]).read_text()
        assert self.gemini(text, request["name"], request["args"], is_main=False, original_request_name="a") is None
        return text


@pytest.fixture
def chat(caller, root, home):
    return Conversation(caller, root, home)


def usage(tokens):
    return {"type": "assistant", "message": {"usage": {"input_tokens": 2, "cache_read_input_tokens": tokens}}}


def untrusted(text):
    return f"<untrusted_context>\n{text}\n</untrusted_context>"


def test_only_the_same_main_agent_gets_a_repeat_marked(chat):
    assert not chat.is_repeat()
    assert chat.is_repeat()
    for fields in [{"agent_id": "a"}, {"agent_id": "a"}, {"session_id": "s-2"}, *[{"session_id": None}] * 2]:
        assert not chat.is_repeat(**fields)


@pytest.mark.parametrize(
    "event", [{"hook_event_name": "SessionStart", "source": "compact"}, {"hook_event_name": "PreCompact"}]
)
def test_an_event_that_ends_the_context_clears_the_memory(chat, event):
    chat.is_repeat()
    assert chat.send(event) is None
    assert not chat.is_repeat()


@pytest.mark.parametrize(
    ("records", "remembers"),
    [
        ([usage(30_000), usage(55_000)], True),
        ([usage(100) | {"isSidechain": True}, {"message": {"usage": {"input_tokens": 0}}}], True),
        ([usage(80_000)], False),
        ([usage(15_000), usage(25_000)], False),
        ([{"type": "system", "subtype": "compact_boundary"}], False),
        ([{"type": "compacted"}], False),
        ([{"payload": {"info": {"last_token_usage": {"input_tokens": 9000}}}}], False),
        ([{"$rewindTo": "a"}], False),
        ([{"tokens": {"input": 9000}}], False),
    ],
    ids=range(9),
)
def test_the_memory_follows_the_transcript(chat, records, remembers):
    chat.write(usage(20_000))
    chat.is_repeat()
    chat.write(*records)
    assert chat.is_repeat() == remembers
    assert chat.is_repeat()


def test_a_second_hook_leaves_the_answer_to_the_first(chat):
    assert not chat.is_repeat(tool_use_id="same")
    assert not chat.is_repeat(tool_use_id="same")


def test_output_that_the_host_cuts_is_not_remembered(chat, tmp_path):
    (tmp_path / "spill").write_text(NOTES)
    response = {"stdout": NOTES[:2000], "persistedOutputPath": str(tmp_path / "spill")}
    assert chat.claude("Bash", {"command": "cat notes.txt"}, response) is None
    assert not chat.is_repeat()


def test_web_fetch_keeps_its_shape(chat):
    output = chat.claude("WebFetch", {"url": "https://example.com"}, {"code": 200, "result": FAILURE})
    assert parse_footer(output.pop("result")) and output == {"code": 200}


def test_a_read_is_exact_and_remembered(chat):
    rows = list(enumerate(SOURCE.splitlines(), 1))[:35]
    marks = {1: ":"}  # the other lines are the match's context
    listed = "".join(
        f"/a/orders.py{marks.get(number, '-')}{number}{marks.get(number, '-')}{line}\n" for number, line in rows
    )
    hits = {"mode": "content", "content": listed}
    assert chat.read() is None
    assert "rates[25]" not in chat.claude("Grep", {"pattern": ""}, hits)["content"]
    assert "rates[25]" in (chat.claude("Grep", {"pattern": ""}, hits, agent_id="a") or hits)["content"]


def test_a_command_that_prints_a_file_is_skimmed_but_not_for_a_subagent(chat):
    chat.write({"type": "user", "message": {"role": "user", "content": "Fix loyalty_discount"}})
    call = "Bash", {"command": "cat orders.py"}, {"stdout": SOURCE}, "--skim-reads"
    assert chat.claude(*call, agent_id="a") is None
    skim = chat.claude(*call)["stdout"]
    assert "amount + 1020" in skim and parse_footer(skim)
    assert chat.claude(*call) is None


def test_a_skim_gets_no_gutter_and_asking_again_gets_the_text(chat):
    chat.write({"type": "user", "message": {"role": "user", "content": "Fix loyalty_discount"}})
    assert chat.read("--skim-reads", agent_id="a") is None
    output = chat.read("--skim-reads", total=9000)
    (cell,) = output["file"]["cells"]
    assert output["type"] == "notebook" and "amount + 1020" in cell["source"] and "amount + 1010" not in cell["source"]
    assert cell["source"].endswith("[this read ends at line 552 of 9000]")
    assert chat.read("--skim-reads") is None


def test_a_read_that_the_host_withholds_is_given_when_the_first_may_have_been_skimmed(chat, root):
    (root / "a.py").write_bytes(b"one\r\ntwo\r\nthree\r\n")
    response = {"type": "file_unchanged", "file": {"filePath": str(root / "a.py")}}
    assert chat.claude("Read", {}, response) is None
    assert chat.claude("Read", {}, response, "--skim-reads")["file"]["content"] == "one\ntwo\nthree\n"
    file = chat.claude("Read", {"offset": 2, "limit": 1}, response, "--skim-reads")["file"]
    assert (file["startLine"], file["content"]) == (2, "two")


def test_a_withheld_read_is_no_longer_than_the_host_would_make_it(chat, root):
    def again(name, text):
        (root / name).write_text(text)
        return chat.claude(
            "Read", {}, {"type": "file_unchanged", "file": {"filePath": str(root / name)}}, "--skim-reads"
        )

    (cell,) = again("long.py", SOURCE * 10)["file"]["cells"]
    *lines, note = cell["source"].split("\n")
    assert lines == (SOURCE * 10).split("\n")[: len(lines)] and 24_000 < count_tokens("\n".join(lines)) <= 25_000
    assert note == f"[this read ends at line {len(lines)} of 5511]"
    assert again("a.ipynb", '{"cells": []}') is None


def test_notes_reach_back_to_the_task(chat):
    def said(role, *blocks):
        return {"type": role, "message": {"role": role, "content": list(blocks)}}

    def call(tool, **arguments):
        yield said("assistant", {"type": "tool_use", "id": "c", "name": tool, "input": arguments})
        yield said("user", {"type": "tool_result", "tool_use_id": "c", "content": "output"})

    chat.write(said("user", {"type": "text", "text": "The task."}), *list(call("Bash", command="make")) * 100)
    chat.write(*call("Grep", pattern="cart"), *call("Bash", command="rg total"))
    chat.write(said("assistant", {"type": "text", "text": "Found it."}), {"type": "user", "message": {"role": 3}})
    expected = [("user", "The task."), ("agent", "cart"), ("agent", "rg total"), ("agent", "Found it.")]
    assert notes.notes_for({"hook_event_name": "PostToolUse"}, Transcript(chat.path)) == expected


def test_notes_of_gemini_take_each_message_once(chat):
    step = {"id": "b", "type": "gemini", "content": "Looking."}
    chat.write({"id": "a", "type": "user", "content": [{"text": "The task."}]}, step)
    chat.write(step | {"toolCalls": [{"name": "grep_search", "args": {"pattern": "cart"}}]})
    assert notes.notes_for({"hook_event_name": "AfterTool"}, Transcript(chat.path)) == [
        ("user", "The task."),
        ("agent", "Looking."),
        ("agent", "cart"),
    ]


def test_lines_come_last_first_across_blocks(chat, monkeypatch):
    monkeypatch.setattr(transcripts, "_BLOCK_BYTES", 4)
    chat.path.write_bytes(b"a\n\nlonger than a block\nbc\n{half")
    assert list(Transcript(chat.path).lines()) == [(26, b"{half"), (23, b"bc"), (3, b"longer than a block"), (0, b"a")]
    assert list(Transcript(chat.path).records()) == list(Transcript(chat.root).records()) == []


@pytest.mark.parametrize("code", [0, 2])
def test_codex_is_told_the_exit_code_again(chat, code):
    notice = "Warning: truncated output (original token count: 72224)\nTotal output lines: 50000\n\n"
    reply = chat.codex(notice + FAILURE, code)
    assert reply.keys() == {"continue", "stopReason", "reason"}
    assert reply["reason"].startswith(f"Process exited with code {code}\nOutput:\n{notice}[partial")
    assert ERROR in reply["reason"]


def test_the_middle_that_codex_cut_comes_from_its_transcript(chat):
    cut = f"Warning: truncated output (original token count: 11156)\nTotal output lines: 801\n\n{STEPS}"
    reason = chat.codex(cut, 2, logged=FAILURE + STEPS)["reason"]
    assert ERROR in reason and "truncated output" not in reason
    assert "truncated output" in chat.codex(cut, 2, logged=STEPS * 3)["reason"]


def test_a_view_that_the_host_cannot_take_is_no_saving(chat, caller):
    def saved():
        return summarise(Runtime.of_variables(caller).ledger).totals["net_tokens_saved"].value

    wide = "".join(f"{' ' * 60}step {step} {'=' * 200} error: part {step * 7919} failed\n" for step in range(160))
    assert chat.codex(wide, 1) is None and saved() == 0
    assert chat.codex(FAILURE, 1) and saved() > 0


def test_codex_keeps_a_result_whose_verdict_a_reply_would_lose(chat):
    blocks = [{"type": "text", "text": FAILURE}]
    assert chat.codex(FAILURE, None) is None
    assert chat.codex({"content": blocks, "isError": True}, tool="mcp__ci__logs") is None
    assert chat.codex({"content": [*blocks, {"type": "image"}]}, tool="mcp__ci__logs") is None
    assert ERROR in chat.codex({"content": blocks}, tool="mcp__ci__logs")["reason"]


@pytest.mark.parametrize(
    ("script", "code", "is_replaced"),
    [
        ("text(await tools.exec_command({cmd: 'make'}))", 2, True),
        ('// @exec: {}\nconst r = await tools.exec_command({\n"cmd": "make"\n});\ntext(r.output);\n', 2, True),
        ("text(await tools.exec_command({cmd: 'make'}))", 0, False),
        ("text(await tools.exec_command({cmd: 'ls'}))", 2, False),
        ("const r = await tools.exec_command({cmd: 'make'}); store('log', r); text(r)", 2, False),
        ("text(await tools.exec_command({cmd: 'make'})); text(await tools.exec_command({cmd: 'ls'}))", 2, False),
    ],
    ids=range(6),
)
def test_a_codex_script_is_stopped_only_by_a_failure_that_it_would_just_print(chat, script, code, is_replaced):
    chat.write({"type": "response_item", "payload": {"type": "custom_tool_call", "name": "exec", "input": script}})
    reply = chat.codex(FAILURE, code, call="exec-")
    assert (reply["decision"] == "block") if is_replaced else (reply is None)


def test_gemini_is_handed_a_view_with_its_status_and_tags(chat, home):
    assert chat.gemini(f"Output: {STEPS}") is None  # nothing shows yet that it may read files
    chat.write(A_READ)
    for status in ("", "\nExit Code: 2"):
        shown = chat.follow(chat.gemini(untrusted(f"Output: {FAILURE}{status}\nProcess Group PGID: 7")))
        assert shown.startswith("<untrusted_context>\nOutput: [partial") and ERROR in shown
        assert shown.endswith(f"]{status}\nProcess Group PGID: 7\n</untrusted_context>")
    server = {"server_name": "ci", "tool_name": "logs"}
    assert parse_footer(chat.follow(chat.gemini([{"text": untrusted(STEPS)}], "mcp_ci_logs", mcp_context=server)))
    assert not list(home.rglob("tinyjuice-*.txt"))


@pytest.mark.parametrize(
    "content",
    [
        f"Output: {STEPS}Signal: 9\nProcess Group PGID: 7",
        f"Output: {STEPS}Exit Code: 1\nBackground PIDs: 8\nProcess Group PGID: 7",
        f"Command was cancelled by user before it could complete.\n{STEPS}",
    ],
    ids=range(3),
)
def test_gemini_keeps_a_command_that_did_not_simply_end(chat, content):
    chat.write(A_READ)
    assert chat.gemini(untrusted(content)) is None


def test_an_exit_code_that_a_command_printed_makes_no_error_in_gemini(chat):
    printed = f"{FAILURE}Exit Code: 2"
    assert chat.gemini("", tool_response={"llmContent": f"Output: {printed}", "returnDisplay": printed}) is None
    rows = [[{"text": "Exit Code: ", "bold": True}, {"text": "2   "}], [{"text": "    "}], []]  # in a terminal
    assert chat.gemini("", tool_response={"llmContent": f"Output: {printed}", "returnDisplay": rows}) is None
    failed = chat.gemini("", tool_response={"llmContent": f"Output: {printed}", "returnDisplay": [[{"text": ERROR}]]})
    assert failed["decision"] == "deny"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("settings.json", '{"tools": {"exclude": ["read_file"]}}'),
        ("settings.json", '{"tools": {"core": ["run_shell_command"]}}'),
        ("settings.json", '{"hooks": {"BeforeTool": [{"matcher": "read_.*"}]}}'),
        ("settings.json", "{broken"),
        ("policies/a.toml", '[[rule]]\ntoolName = ["read_file"]\ndecision = "ask_user"\n'),
        ("", "a subagent"),
        ("", "a view that was never read"),
    ],
)
def test_where_gemini_might_refuse_the_view_only_a_failure_is_replaced(chat, root, name, text):
    chat.write(A_READ)
    if name:
        (root / ".gemini/policies").mkdir(parents=True)
        (root / ".gemini" / name).write_text(text)
    elif "never read" in text:
        assert chat.gemini(f"Output: {STEPS}")
    is_main = text != "a subagent"
    assert chat.gemini(f"Output: {FAILURE}", is_main=is_main) is None
    reply = chat.gemini(f"Output: {FAILURE}Exit Code: 2", is_main=is_main)
    assert reply["decision"] == "deny" and ERROR in reply["reason"] and reply["reason"].endswith("\nExit Code: 2")


def test_gemini_skims_only_a_read_that_is_the_file_alone(chat, root):
    (root / "orders.py").write_bytes(SOURCE.encode())
    read = "read_file", {"file_path": "orders.py"}, "--skim-reads"
    assert chat.gemini(SOURCE + "\n\n--- Newly Discovered Project Context ---\nUse tabs.", *read) is None
    assert parse_footer(chat.follow(chat.gemini(SOURCE, *read)))
    assert chat.gemini(SOURCE, *read) is None


def test_gemini_is_handed_no_skim_that_it_would_cut(chat, root):
    """It would not be remembered, so asking again would never bring the exact text."""
    arguments = ", ".join(f"option_number_{number}=None" for number in range(12))
    body = "".join(f"    total = compute_the_part(total, {row}, option_number_1)\n" for row in range(7))
    source = "".join(f"def step_{number}({arguments}):\n{body}\n" for number in range(200))
    (root / "steps.py").write_bytes(source.encode())
    assert chat.gemini(source, "read_file", {"file_path": "steps.py"}, "--skim-reads") is None
