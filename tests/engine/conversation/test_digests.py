import json

import pytest

from tests.engine.conversation.histories import IMAGES, PIXEL, SECRET, assistant, output, reachable, reads, step, user
from tinyjuice import Engine, MemoryStore, parse_footer
from tinyjuice.conversation import ContextBudget, compact, from_anthropic, from_openai, to_anthropic, to_openai
from tinyjuice.conversation.window import history_tokens

LOG = output("test") + "E   KeyError: 'sku'\n==== 1 failed, 60 passed in 2s ====\n"
FAILURE = 'error "E KeyError: \'sku\'", summary "1 failed, 60 passed in 2s"'
HITS = "".join(f"src/{name}.py:{line}:    total = price * count\n" for name in "abcd" for line in range(5, 15))


def digested(old, store, *, recent=(), read=from_openai, write=to_openai):
    """The messages `old` once they have aged past the tail, under a budget that digests alone can meet."""
    style = "openai" if read is from_openai else "anthropic"
    history = read([user("Go."), *old, *reads("pad", 8, style), *recent, assistant("So far so good."), user("Go on.")])
    outcome = compact(history, store, ContextBudget(history_tokens(history) - 1, trigger=1))
    assert outcome.digested
    assert not outcome.replaced
    return write(outcome.messages)[1:]


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "facts"),
    [
        (
            "Bash",
            {"command": "pytest -q"},
            f"Exit code 1\n{LOG}",
            f"Bash `pytest -q` -> exit 1, 63 lines, 1.6 KB, {FAILURE}",
        ),
        (
            "shell",
            {"command": ["bash", "-lc", "make"]},
            f"{output('cc')}[exit 0]",
            "shell `make` -> exit 0, 61 lines, 1.4 KB",
        ),
        (
            "sh",
            {"cmd": "t"},
            json.dumps({"stdout": LOG, "returncode": 2}),
            f"sh `t` -> exit 2, 62 lines, 1.6 KB, {FAILURE}",
        ),
        (
            "file_read",
            {"path": "a.py", "lines": "10-69"},
            output("a"),
            "file_read a.py lines=10-69 -> 60 lines, 1.4 KB",
        ),
        ("Read", {"file_path": "a.sh"}, output("a") + "exit 1\n", "Read a.sh -> 61 lines, 1.4 KB"),
        ("sh", {"command": "cat a.sh"}, output("a") + "exit 1\n", "sh `cat a.sh` -> 61 lines, 1.4 KB"),
        (
            "Grep",
            {"pattern": "total", "path": "src"},
            HITS,
            'Grep "total" in src -> 40 hits in 4 files, top src/a.py:5, src/b.py:5, src/c.py:5',
        ),
        ("weather", {"city": "Oslo"}, output("a"), "weather city=Oslo -> 60 lines, 1.4 KB"),
    ],
)
def test_a_digest_fits_its_tool_and_retrieves_the_result(tool, arguments, result, facts):
    store = MemoryStore()
    line = digested(step(("a", tool, arguments, result)), store)[1]["content"]
    token = parse_footer(line)
    assert line == f'[digest: {facts}] [more: tokenjuice_retrieve(token="{token}"), or query="words"]'
    assert Engine(store).retrieve(token).text == result


def test_of_identical_results_only_the_newest_stays_whole():
    same, other = output("status", 14), output("branch", 14)
    old = [*step(("a", "status", {}, same)), *step(("b", "status", {}, other)), *step(("c", "status", {}, same))]
    results = [message["content"] for message in digested(old, MemoryStore())[1:6:2]]
    assert results[0].startswith("[digest: status -> 14 lines, same as a later result]")
    assert results[1:] == [other, same]


def test_a_view_lends_its_token_only_if_the_store_holds_it():
    store, log = MemoryStore(), "".join(f"error: step {n} of {n * 7919} broke in unit u{n % 89}\n" for n in range(900))
    view = Engine(store).compact(log, exit_code=3, max_tokens=400)
    old = step(("a", "shell", {"command": "build"}, view.text))
    line = digested(old, store)[1]["content"]
    assert parse_footer(line) == view.token
    assert "exit 3, 900 lines" in line
    elsewhere = MemoryStore()
    assert elsewhere.get(parse_footer(digested(old, elsewhere)[1]["content"])).text == view.text
    with_more = view.text + "\n" + output("after")
    line = digested(step(("a", "shell", {}, with_more)), store)[1]["content"]
    assert store.get(parse_footer(line)).text == with_more


def test_a_written_file_leaves_valid_arguments_that_cannot_pass_for_its_content():
    store, content = MemoryStore(), output('say "é"', 70)
    old = step(("a", "write_file", {}, "ok"))
    frame = '{"path":"a.py", "mode": 1.10,"id":9007199254740993, "edits":[{"content": %s}]}'
    old[0]["tool_calls"][0]["function"]["arguments"] = frame % json.dumps(content)
    arguments = digested(old, store)[0]["tool_calls"][0]["function"]["arguments"]
    note = json.loads(arguments)["edits"][0]["content"]
    assert arguments == frame % json.dumps(note)
    assert note.startswith("[omitted from history: the call sent 70 lines, 2.1 KB here, not this note. Never copy it.]")
    assert "row" not in note
    assert store.get(parse_footer(note)).text == content


@pytest.mark.parametrize(
    "arguments", [f'{{"content": {json.dumps(output("cut short"))}', json.dumps({output("key"): 1})]
)
def test_other_arguments_are_untouched(arguments):
    old = step(("a", "write_file", {}, "ok"))
    old[0]["tool_calls"][0]["function"]["arguments"] = arguments
    assert digested(old, MemoryStore())[:2] == old


def test_images_cost_tokens_and_old_ones_give_way():
    assert history_tokens(from_anthropic([user([IMAGES["anthropic"]])])) > 1000
    store = MemoryStore()
    shot = step(("a", "screenshot", {}, [IMAGES["anthropic"]]), style="anthropic")
    old = [*shot, assistant("Seen."), user([IMAGES["anthropic"], {"type": "text", "text": "And this?"}])]
    written = digested(old, store, read=from_anthropic, write=to_anthropic)
    assert PIXEL not in json.dumps(written)
    assert written[3]["content"][1]["text"] == "And this?"
    for message in written[1], written[3]:
        assert f"data:image/png;base64,{PIXEL}" in reachable(json.dumps(message), store)


def test_a_secret_is_masked_before_a_digest_cuts_it():
    store = MemoryStore()
    call = (
        "a",
        "bash",
        {"command": "x" * 100 + f" {SECRET}"},
        f"Exit code 1\n{output('a')}error: {'y' * 140} {SECRET}",
    )
    line = digested(step(call), store)[1]["content"]
    assert SECRET[:8] not in line + reachable(line, store)
