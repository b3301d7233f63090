"""Compact one result of the wrapped server, for the agent that called and within its host's limit."""

import time
from dataclasses import replace
from typing import Any

from tinyjuice import InputError
from tinyjuice.store import ReplyStore
from tinyjuice_mcp.proxy.tools import Json
from tinyjuice_mcp.runtime import Context, Runtime
from tinyjuice_mcp.runtime.blocks import long_texts, other_text, with_views
from tinyjuice_mcp.runtime.clients import result_limit
from tinyjuice_mcp.tools.outputs import Output, session_of, show


def compacted_content(runtime: Runtime, context: Context, result: Json, tool: str, arguments: Json) -> list[Any]:
    """The shorter texts go first, and leave what they do not need of the limit to the longer."""
    blocks, context = result["content"], replace(context, store=ReplyStore(context.store))
    texts = long_texts(blocks)
    limit = None if context.is_off(tool) else result_limit(context.client, is_error=bool(result.get("isError")))
    limit = limit and limit.less(other_text(blocks, texts))
    views = {}
    with session_of(context) as held:
        for done, (places, text) in enumerate(sorted(texts.items(), key=lambda item: len(item[1]) if limit else 0)):
            started, output = time.perf_counter(), Output(text, tool, {"arguments": arguments})
            try:
                shown = show(output, limit and limit.share(1 / (len(texts) - done)), context, held)
            except InputError:  # over the size limit
                continue
            if shown.report.compressor:  # if the store has failed, the host may yet keep what we would cut
                views[places] = shown.text
            limit = limit and limit.less(shown.text)
            seconds = time.perf_counter() - started
            runtime.record(tool, shown.report, seconds=seconds, token=shown.token, client=context.client)
    return with_views(blocks, views)
