"""A reply may show several tokens. However small the store is, each one that is shown can be retrieved."""

import json
import random
import re

import pytest

from tests.host.web_site import serving
from tinyjuice import Engine, MemoryStore
from tinyjuice_mcp.hook.agents import agent_of
from tinyjuice_mcp.proxy.results import compacted_content
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.blocks import text_block
from tinyjuice_mcp.tools.dispatch import call_tool


def paragraphs(seed):
    chance = random.Random(seed)
    return [" ".join(chance.randbytes(3).hex() for _ in range(30)) + "." for _ in range(150)]


def page(seed):
    links = "".join(f'<a href="/{number}">Section {number}</a>' for number in range(30))
    body = "".join(f"<p>{text}</p>" for text in paragraphs(seed))
    return f"<!doctype html><html><body><nav>{links}</nav><main><h1>Guide</h1>{body}</main></body></html>"


def assert_each_token_is_held(show, *, most):
    """`show` takes a store's size, and gives a reply's text with that store."""
    counts = []
    for size in (1_000, 40_000, 80_000, 300_000):
        text, store = show(size)
        tokens = set(re.findall(r'token[ =]"?([0-9a-f]{16})', text))
        assert text and all(store.get(token).text for token in tokens)
        counts.append(len(tokens))
    assert (counts[0], counts[-1]) == (0, most)


@pytest.fixture(params=["memory", "disk"])
def sized(request, root, tmp_path):
    def runtime_with(size):
        if request.param == "memory":
            return Runtime({"root": [str(root)], "store": "memory", "retention": {"max_mib": size / 2**20}})
        # On disk this text takes about half the room.
        place = str(tmp_path / f"{size}.db")
        return Runtime({"root": [str(root)], "store": place, "retention": {"max_mib": size * 0.6 / 2**20}})

    return runtime_with


def test_a_page_and_its_source():
    def show(size):
        store = MemoryStore(size)
        return Engine(store).compact(page(1)).text, store

    assert_each_token_is_held(show, most=2)


def by_proxy(runtime, blocks):
    return compacted_content(runtime, runtime.context(), {"content": blocks}, "lookup", {})


def by_hook(runtime, blocks):
    event = {"tool_name": "lookup", "tool_input": {}}
    with agent_of(event, runtime, runtime.context(), whole_chars=50_000) as agent:
        return agent.blocks(blocks, "lookup", {}) or blocks


@pytest.mark.parametrize("compact", [by_proxy, by_hook])
def test_several_blocks_of_one_result(sized, compact):
    def show(size):
        runtime = sized(size)
        blocks = [text_block("\n".join(paragraphs(seed))) for seed in range(3)]
        compacted = compact(runtime, blocks)
        return "\n".join(block["text"] for block in compacted), runtime.store

    assert_each_token_is_held(show, most=3)


def test_a_notebook_and_its_source(sized, root):
    cells = [
        {"cell_type": "code", "source": f"def f{n}():\n    return '{text}'"} for n, text in enumerate(paragraphs(1))
    ]
    (root / "a.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4}))

    def show(size):
        runtime = sized(size)
        reply = call_tool(runtime, runtime.context(), "file_read", {"path": "a.ipynb", "mode": "signatures"})
        return reply.text + reply.note, runtime.store

    assert_each_token_is_held(show, most=2)


def test_several_fetched_pages(sized, monkeypatch):
    with serving(monkeypatch) as site:
        urls = [site.page(f"/{seed}", page(seed)) for seed in range(2)]

        def show(size):
            runtime = sized(size)
            reply = call_tool(runtime, runtime.context(), "web_fetch", {"urls": urls})
            return reply.text + reply.note, runtime.store

        assert_each_token_is_held(show, most=4)
