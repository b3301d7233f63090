import json

import pytest

from tests.engine.conversation.histories import SECRET
from tests.engine.conversation.test_subagent_reports import reported, sample
from tinyjuice import MemoryStore
from tinyjuice.conversation import report

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** End Patch"
CHANGES = {"/srv/a.py": {"type": "update", "unified_diff": "", "move_path": None}}


def response(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def item(kind, key, **fields):
    return event("item_completed", item={"type": kind, "id": key, **fields})


def command(key, code, output="error: no rule", words="make", **fields):
    facts = {"status": "failed" if code else "completed", "exit_code": code, "aggregated_output": output}
    return item("CommandExecution", key, command=["bash", "-lc", words], **facts | fields)


def script(*events, source="run()", status="Script completed"):
    output = [{"type": "input_text", "text": f"{status}\nWall time 0.1 seconds\nOutput:\n"}]
    call = response("custom_tool_call", call_id="s", name="exec", input=source)
    return [call, *events, response("custom_tool_call_output", call_id="s", output=output)]


def direct(key, output, words="make"):
    call = response("function_call", call_id=key, name="exec_command", arguments=json.dumps({"cmd": words}))
    return call, response("function_call_output", call_id=key, output=output)


ANSWER = response("message", role="assistant", content=[{"type": "output_text", "text": "Done, see a.py:2."}])


def test_a_run_through_scripts_gives_the_same_facts_as_a_run_of_direct_calls(engine):
    result = engine.compact(sample("codex-scripts.jsonl"))
    assert result.text == report(sample("codex-scripts.jsonl"), MemoryStore()).text
    for expected in (
        "Conclusion:\nThe total was one cent short",
        "\n- shop/discounts.py:7 (before the edit): return int(cents * (1 - percent / 100))\n",
        "shell `python -m pytest` -> exit 1",
        'error "E assert 1390 == 1391"',
        'summary "4 passed in',
        "Files changed:\n- /srv/shop/shop/discounts.py\nOpen",
        "(6 exec, 5 shell, 1 apply_patch; 1 failed), 2 earlier remarks]",
    ):
        assert expected in result.text


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (0, 1, 1, 2), (0, 1)])
@pytest.mark.parametrize("output", ["Process exited with code 2", "Process running with session ID 7"])
def test_a_direct_call_and_its_event_are_one_call(order, output):
    call, result = direct("c", f"Wall time: 1 seconds\n{output}\nOutput:\n")
    text = reported(*([call, command("c", 2), result][index] for index in order), ANSWER)
    assert text.count('`make` -> exit 2, 1 line, error "error: no rule"') == 1
    assert "1 tool call (1 exec_command; 1 failed)" in text


def test_the_output_that_the_model_saw_is_preferred_to_an_event_that_was_cut():
    call, result = direct("c", "Process exited with code 0\nOutput:\none\ntwo\n", "cat a.py")
    assert "- a.py:2: two\n" in reported(call, command("c", 0, "one\n…", "cat a.py"), result, ANSWER)


def test_a_file_patched_directly_and_from_a_script_is_listed_once():
    patched = [
        response("custom_tool_call", call_id="p", name="apply_patch", input=PATCH),
        item("FileChange", "p", changes=CHANGES, status="completed"),
        response("custom_tool_call_output", call_id="p", output="Success."),
    ]
    moved = {"/srv/a.py": CHANGES["/srv/a.py"] | {"move_path": "/srv/b.py"}}
    text = reported(*patched, *script(item("FileChange", "e", changes=moved, status="completed")), ANSWER)
    assert "Files changed:\n- /srv/a.py\n- /srv/b.py\n[" in text
    assert "3 tool calls (2 apply_patch, 1 exec)" in text


@pytest.mark.parametrize(
    "failure",
    [
        item("FileChange", "e", changes=CHANGES, status="declined"),
        event("patch_apply_end", call_id="e", changes=CHANGES, success=False),
        command("e", None, status="declined"),
        event("exec_command_end", call_id="e", command=["make"], exit_code=2, status="failed", stderr="no rule"),
        item("McpToolCall", "e", server="db", tool="query", status="failed", error={"message": "down"}),
        event("mcp_tool_call_end", call_id="e", invocation={"server": "db", "tool": "query"}, result={"Err": "down"}),
        event("mcp_tool_call_end", call_id="e", invocation={}, result={"Ok": {"content": [], "isError": True}}),
        command("e", 0),
    ],
    ids=["patch", "old patch", "command", "old command", "MCP", "old MCP", "old MCP result", "the script itself"],
)
def test_a_failure_in_a_script_counts_once_and_changes_no_file(failure):
    text = reported(*script(failure, source=f"await tools.apply_patch(`{PATCH}`)", status="Script failed"), ANSWER)
    assert "; 1 failed)" in text
    assert "Files changed" not in text


def test_an_older_session_reports_what_its_scripts_patched():
    text = reported(*script(event("patch_apply_end", call_id="e", changes=CHANGES, success=True)), ANSWER)
    assert "Files changed:\n- /srv/a.py\n" in text


def test_a_command_that_ends_after_the_answer_does_not_undo_it_and_the_users_own_is_left_out():
    text = reported(*script(), ANSWER, command("e", 2, f"error: {SECRET}"), command("u", 1, source="user_shell"))
    assert "Conclusion:\nDone" in text
    assert "; 1 failed)" in text
    assert SECRET not in text


def test_a_failed_turn_is_not_a_conclusion():
    error = {"message": "usage limit"}
    said = {"type": "item.completed", "item": {"id": "1", "type": "agent_message", "text": "Looking."}}
    for records in [ANSWER, event("task_complete", error=error)], [said, {"type": "turn.failed", "error": error}]:
        assert "No final answer: the turn failed (usage limit)." in reported(*records)


@pytest.mark.parametrize("junk", [None, 7, "text", [None], {"a": []}])
def test_a_damaged_event_does_not_cost_the_report(junk):
    fields = dict.fromkeys(["command", "changes", "result", "error", "invocation", "status", "exit_code"], junk)
    events = [item(kind, kind, **fields) for kind in ("CommandExecution", "FileChange", "McpToolCall")]
    assert "Conclusion:\nDone" in reported(*script(*events, event("item_completed", item=junk)), ANSWER)
