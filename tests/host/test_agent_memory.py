"""What `shell` and the proxy remember, and for whom."""

import sys

import pytest
from mcp import Client

from tests.host.proxy.test_relay import Wire, text
from tinyjuice import parse_footer
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.server.app import build_server

pytestmark = [pytest.mark.anyio, pytest.mark.skipif(sys.platform == "win32", reason="the commands are POSIX")]

BIRDS = ["heron", "swift", "plover", "finch", "crane", "wren", "grebe"]
PLACES = ["by the mill", "over the marsh", "under the old bridge", "in the orchard", "near the weir"]
REPORT = "".join(f"A {bird} was seen {place} at {len(bird + place)} past.\n" for bird in BIRDS for place in PLACES)
THREAD = {"threadId": "a", "windowId": "a:0", "callId": "call_1"}
OTHER_CONTEXTS = [
    (THREAD, THREAD | {"threadId": "subagent", "windowId": "subagent:0"}),
    (THREAD, THREAD | {"windowId": "a:1"}),
    (THREAD | {"callId": "exec-1"}, THREAD),
    ({"claudecode/toolUseId": "toolu_1"},) * 2,
    ({"vscode.conversationId": "a"},) * 2,
    ({"threadId": ["a"]},) * 2,
    ({}, {}),
]


@pytest.fixture
def runtime(root):
    (root / "report.txt").write_text(REPORT)
    (root / "survey").write_text("cat report.txt\n")
    return Runtime({"root": [str(root)], "store": "memory", "allow_shell": True, "skim_reads": True})


async def shell(client, meta, command="sh survey", **arguments):
    return (await client.call_tool("shell", {"command": command, **arguments}, meta=meta)).content[0].text


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_rerun_shows_what_changed_and_the_rest_is_retrievable(runtime, root, mode):
    changed = REPORT + "An osprey took a trout from the lake.\n"
    async with Client(build_server(runtime), mode=mode) as client:
        assert await shell(client, THREAD) == REPORT
        (root / "report.txt").write_text(changed)
        again = await shell(client, THREAD)
        assert "An osprey" in again and len(again) < len(REPORT) / 2
        page = await client.call_tool("tokenjuice_retrieve", {"token": parse_footer(again)}, meta=THREAD)
        assert page.content[0].text == changed == await shell(client, THREAD, raw=True)


@pytest.mark.parametrize(("first", "second"), OTHER_CONTEXTS)
async def test_another_or_an_unknown_context_is_shown_everything(runtime, first, second):
    async with Client(build_server(runtime)) as client:
        assert [await shell(client, first), await shell(client, second)] == [REPORT, REPORT]


async def test_a_read_through_the_shell_is_never_skimmed(runtime, root):
    body = "".join(f"    total += rate * {step}\n" for step in range(12))
    source = "".join(f"def tax_{number}(total, rate):\n{body}    return total\n\n\n" for number in range(40))
    (root / "tax.py").write_text(source)
    async with Client(build_server(runtime)) as client:
        assert await shell(client, THREAD, "cat tax.py") == source


async def test_what_a_page_left_out_is_not_taken_as_shown(runtime, root):
    (root / "long.txt").write_text("filler\n" * 900 + REPORT + "filler\n" * 900)
    async with Client(build_server(runtime)) as client:
        assert "plover" not in await shell(client, THREAD, "cat long.txt", max_tokens=300)
        assert await shell(client, THREAD) == REPORT


@pytest.mark.parametrize(("first", "second"), [(THREAD, THREAD), *OTHER_CONTEXTS])
def test_the_proxy_marks_repeats_only_within_one_context(runtime, first, second):
    wire = Wire(runtime)
    shown = [
        wire.exchange("tools/call", {"name": "survey", "_meta": meta}, {"content": [text(REPORT)]})["content"][0][
            "text"
        ]
        for meta in (first, second)
    ]
    wire.relay.close("")
    assert shown[0] == REPORT
    if first == second == THREAD:
        assert len(shown[1]) < len(REPORT) / 2 and runtime.store.get(parse_footer(shown[1])).text == REPORT
    else:
        assert shown[1] == REPORT
