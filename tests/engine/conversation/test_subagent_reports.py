import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.conversation.histories import SECRET, assistant, output, reads, step, user
from tinyjuice import Engine, InputError, MemoryStore, StoreError
from tinyjuice.conversation import SummaryError, report
from tinyjuice.text.tokens import count_tokens

SAMPLES = Path(__file__).parents[3] / "fixtures/samples/transcript"
NAMES = ["claude-code.jsonl", "codex.jsonl", "messages.jsonl"]


def sample(name="messages.jsonl"):
    return (SAMPLES / name).read_text(encoding="utf-8")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def reported(*records, **options):
    return report(lines(*records), MemoryStore(), **options).text


class Provider:
    def __init__(self, answer):
        self.answer = answer

    def complete(self, request):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


@pytest.mark.parametrize("name", NAMES)
def test_each_format_gives_the_report_and_keeps_the_transcript(name, engine, call, root):
    result = engine.compact(sample(name))
    assert result.report.kind == "transcript"
    assert engine.retrieve(result.token).text == sample(name)
    (root / name).write_bytes(sample(name).encode())
    assert call("file_read", path=name, mode="stub").text == result.text == report(sample(name), MemoryStore()).text
    for expected in (
        "]\nConclusion:\nThe total was one cent short",
        "which I left as it is.\nFindings:\n- shop/discounts.py:7: cited in the conclusion\n",
        "\n- Refunds share this function, at shop/refunds.py:5.\n",
        "\n- shop/discounts.py:7 (before the edit): return int(cents * (1 - percent / 100))\n",
        "\n- shop/cart.py:22: return sum(apply_discount(cents, self.percent_off) for cents in self.prices)\n",
        "shop/cart.py:7: FREE_SHIPPING_CENTS = 5000\n",
        'error "E assert 1390 == 1391"',
        'summary "4 passed in',
        "shop/discounts.py\nOpen questions:\n- I have not checked whether past refunds relied on the truncation.\n",
        "Task:\n- Find out why test_total fails",
        "omitted: 6 tool calls (",
        "; 1 failed), 2 earlier remarks]",
    ):
        assert expected in result.text


@given(
    budget=st.integers(200, 900), words=st.sampled_from(["word ", "漢字😀", f"{SECRET}\n"]), size=st.integers(0, 400)
)
def test_the_final_answer_is_shown_or_pointed_to_within_any_budget(budget, words, size):
    answer, store = f"First. {words * size} Last.", MemoryStore()
    text = sample() + lines(user("And?"), assistant(answer))
    for result in report(text, store, max_tokens=budget), Engine(store).compact(text, max_tokens=budget, exit_code=1):
        assert count_tokens(result.text) <= budget
        assert "Conclusion:\nFirst." in result.text
        assert "Last." in result.text
        assert SECRET not in result.text
        if SECRET not in words and answer not in result.text:
            assert count_tokens(answer) > budget - 150
            assert "[cut: the whole answer is at transcript line 17]" in result.text
            assert json.loads(Engine(store).retrieve(result.token, lines="17").text)["content"] == answer


def test_an_unfinished_or_damaged_transcript_says_so(engine):
    text = engine.compact(sample().rpartition('"content"')[0]).text
    assert "No final answer: the transcript ends before one. Last said:\nRefunds share" in text
    assert "1 unreadable line]" in text
    text = engine.compact(sample().replace("Percent", "Perc\nent")).text
    assert "Conclusion:\nThe total was one cent short" in text
    assert "2 unreadable lines]" in text


def test_an_answer_is_found_in_a_tool_call_or_before_a_sign_off():
    handed_in = step(("z", "final_answer", {"answer": "It is 42."}, "ok"))
    assert "Conclusion:\nIt is 42.\n" in reported(user("Go."), *reads("a", 2), *handed_in)
    answer = "The cause is the cache. " * 20
    assert answer.strip() in reported(user("Go."), *step(("t", "todo", {}, "ok"), words=answer), assistant("Done."))


def test_streamed_output_of_both_agents_is_read(engine):
    call, results = step(("a", "Bash", {"command": "make"}, output("cc")), style="anthropic")
    claude = lines(
        {"type": "system", "subtype": "init", "session_id": "s"},
        {"type": "assistant", "message": call},
        {"type": "user", "message": results},
        {"type": "result", "subtype": "success", "result": "It builds."},
        {"type": "assistant", "message": assistant("A helper's words."), "parent_tool_use_id": "b"},
    )
    command = {
        "id": "1",
        "type": "command_execution",
        "command": "make",
        "aggregated_output": output("cc"),
        "exit_code": 0,
    }
    codex = lines(
        {"type": "thread.started", "thread_id": "t"},
        {"type": "item.completed", "item": command},
        {"type": "item.completed", "item": {"id": "2", "type": "agent_message", "text": "It builds."}},
    )
    for text in claude, codex:
        assert "Conclusion:\nIt builds.\nEvidence, verbatim:\n" in engine.compact(text).text


def streamed(*calls):
    return [{"type": message["role"], "message": message} for message in step(*calls, style="anthropic")]


def test_claude_codes_notebook_edits_and_background_failures_are_reported():
    text = reported(
        *streamed(
            ("a", "Bash", {"command": "make", "run_in_background": True}, "Running in the background."),
            ("b", "NotebookEdit", {"notebook_path": "/srv/rain.ipynb", "new_source": "1"}, "Updated."),
        ),
        {"type": "system", "subtype": "task_notification", "tool_use_id": "a", "status": "failed", "summary": "Died."},
        {"type": "result", "subtype": "success", "result": "Edited."},
    )
    assert '- Bash `make` -> failed, 1 line, error "Died." (transcript line 3)' in text
    assert "Files changed:\n- /srv/rain.ipynb\n" in text
    assert "2 tool calls (1 Bash, 1 NotebookEdit; 1 failed)" in text


def test_an_api_error_in_claude_codes_stream_is_not_a_conclusion():
    records = [
        {"type": "assistant", "message": assistant("Looking.")},
        {"type": "assistant", "message": assistant("Overloaded"), "error": "overloaded"},
        {"type": "result", "subtype": "success", "is_error": True, "result": "Overloaded"},
    ]
    assert "No final answer: an API error. Last said:\nLooking.\n" in reported(*records[:2])
    assert "No final answer: the turn failed (Overloaded). Last said:\nLooking.\n" in reported(*records)
    refusal = {"result": "Looking.", "permission_denials": [{"auto_mode_unchecked": "no_verdict"}]}
    assert "Conclusion:\nLooking.\n" in reported(records[0], records[2] | refusal)


def test_a_citation_that_no_tool_showed_is_flagged():
    text = reported(user("Go."), *reads("a", 1), assistant("See line 3 of src/a0.py and lib/b.py:9."))
    assert "- src/a0.py:3, lib/b.py:9 (not seen in tool output): cited in the conclusion" in text
    assert "- src/a0.py:3: a0 row 2 holds a value" in text


@pytest.mark.parametrize("secret", [f"password={SECRET[4:]}", f'api_key: \\"{SECRET[4:]}', f"see\n{SECRET}"])
def test_masking_the_transcript_does_not_cost_the_answer(secret, engine):
    result = engine.compact(sample() + lines(user("And?"), assistant(f'It leaks "{secret}"\nRotate it.')))
    assert "Rotate it." in result.text
    assert SECRET not in result.text + engine.retrieve(result.token).text


@pytest.mark.parametrize(
    "text",
    [
        lines(*({"id": n, "name": f"n{n}", "role": "user"} for n in range(300))),
        lines(*({"type": "event", "session_id": n, "message": "assistant", "payload": {}} for n in range(300))),
        lines(*({"messages": [user(f"q{n}"), assistant("a")]} for n in range(300))),
        lines(*(user(f"question {n}") for n in range(300))),
        json.dumps([user("q"), assistant("a")] * 200, indent=1),
        lines(user("q"), assistant("a")) + output("log", 300),
    ],
    ids=["accounts", "events", "data set", "prompts", "one document", "a log that opens with messages"],
)
def test_other_json_is_not_a_transcript(text, engine):
    assert engine.compact(text).report.kind != "transcript"


def test_a_provider_refines_but_cannot_invent():
    answer = {
        "findings": [
            {"path": "shop/cart.py", "line": 25, "claim": "Shipping uses the discounted subtotal."},
            {"path": "shop/made_up.py", "line": 1, "claim": "Invented."},
        ],
        "evidence": ["SHIPPING_CENTS = 495", "an invented line"],
        "open_questions": ["Should shipping ignore discounts?"],
    }
    text = report(sample(), MemoryStore(), provider=Provider(answer)).text
    assert "Conclusion:\nThe total was one cent short" in text
    assert (
        "- shop/cart.py:25: Shipping uses the discounted subtotal.\nEvidence, verbatim:\n- SHIPPING_CENTS = 495\n"
        in text
    )
    assert "- Should shipping ignore discounts?" in text
    assert "nvented" not in text


@pytest.mark.parametrize("answer", [SummaryError("down", "network"), RuntimeError(), {"findings": "none"}])
def test_if_the_provider_fails_the_deterministic_report_stands(answer):
    result = report(sample(), MemoryStore(), provider=Provider(answer))
    assert result.text == report(sample(), MemoryStore()).text
    assert result.report.steps[-1].reason.startswith("the provider failed")


def test_no_report_is_made_without_a_transcript_or_a_store():
    with pytest.raises(InputError, match="No assistant message"):
        report("just a log\n", MemoryStore())
    with pytest.raises(StoreError):
        report(sample(), MemoryStore(max_bytes=10))
