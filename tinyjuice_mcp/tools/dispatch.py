"""Run a tool by name. The server and the command line both come through here."""

import logging
import time
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from pydantic import ValidationError

from tinyjuice import InputError, Report, TinyJuiceError
from tinyjuice.secrets import mask
from tinyjuice.store import ReplyStore
from tinyjuice.text import describe_problems, join_lines, well_formed
from tinyjuice.views import tokens_of_views, unchanged
from tinyjuice_mcp.runtime import Context, Reply, Runtime
from tinyjuice_mcp.runtime.clients import result_limit
from tinyjuice_mcp.runtime.result_limits import shrunk
from tinyjuice_mcp.storage.ledger import RETRIEVAL
from tinyjuice_mcp.tools import specs

logger = logging.getLogger(__name__)


def call_tool(runtime: Runtime, context: Context, name: str, arguments: Mapping[str, Any]) -> Reply:
    """Failures come back as replies that say what to do next."""
    started = time.perf_counter()
    try:
        spec = _find(name, context)
        reply = _run(spec, _validated(spec, arguments), context)
    except TinyJuiceError as error:
        reply = Reply(str(error), is_error=True)
    except Exception as error:
        # The exception's own message could quote content or a URL.
        logger.error("%s failed:\n%s%s", name, "".join(traceback.format_tb(error.__traceback__)), type(error).__name__)
        reply = Reply(
            f"{name} failed with {type(error).__name__}, a fault in TinyJuice. Try another way.", is_error=True
        )
    reply = _safe_to_send(reply)
    if reply.is_error:
        reply = _clipped(reply, context)
    if name in specs.BY_NAME:
        for report, token in _records(specs.BY_NAME[name], arguments, reply):
            seconds = (time.perf_counter() - started) / max(len(reply.reports), 1)
            runtime.record(specs.BY_NAME[name].name, report, seconds=seconds, token=token, client=context.client)
    return replace(reply, note=join_lines(reply.note, context.remark))


def _run(spec: specs.Spec, arguments: specs.Arguments, context: Context) -> Reply:
    """A tool that only reads this machine runs again with less room if its reply is over the host's limit.

    The others fit their own, since a command or a download must not be repeated.
    """
    tool = import_module(f"{__package__}.{spec.module}")

    def run(given: specs.Arguments) -> Reply:
        context.check_cancelled()
        reply: Reply = tool.run(given, replace(context, store=ReplyStore(context.store)))
        return reply

    def within(tokens: int) -> Reply:
        return run(arguments.model_copy(update={"max_tokens": tokens}))

    return shrunk(None if spec.open_world else context.limit, run(arguments), within, lambda reply: reply.all_text)


def _clipped(error: Reply, context: Context) -> Reply:
    """An error may quote a long argument. What to do about it is at one end or the other."""

    def within(chars: int) -> Reply:
        return replace(error, text=f"{error.text[: chars // 2]} [...] {error.text[-(chars // 2) :]}")

    limit = result_limit(context.client, is_error=True)
    return shrunk(limit and limit.less(context.remark), error, within, lambda reply: reply.all_text, measure=len)


def _safe_to_send(reply: Reply) -> Reply:
    """Errors and notes may quote an argument, a heading or a URL. Other text is exact, or its tool has masked it."""
    text = well_formed(reply.text)
    return replace(reply, text=mask(text).text if reply.is_error else text, note=mask(well_formed(reply.note)).text)


def _records(spec: specs.Spec, arguments: Mapping[str, Any], reply: Reply) -> Iterator[tuple[Report, str | None]]:
    """Each report with its view's retrieval token. A call that compacted nothing is recorded too."""
    tokens = iter(tokens_of_views(reply.text))
    for report in reply.reports:
        yield report, next(tokens, None) if report.has_token else None
    if reply.reports:
        return
    kind, token = "exact", None
    if reply.is_error:
        kind = "error"
    elif spec is specs.RETRIEVE:
        kind, token = RETRIEVAL, str(arguments["token"]).strip().lower()
    yield unchanged(reply.text, kind).report, token


def _find(name: str, context: Context) -> specs.Spec:
    spec = specs.BY_NAME.get(name)
    if spec is None:
        raise InputError(f"Unknown tool {name}. The tools are {', '.join(each.name for each in specs.ALWAYS_LISTED)}.")
    if spec is specs.SHELL and not context.settings.allow_shell:
        raise InputError("The shell tool is off. The user can start the server with --allow-shell.")
    return spec


def _validated(spec: specs.Spec, arguments: Mapping[str, Any]) -> specs.Arguments:
    known = spec.arguments.model_fields
    try:
        # Some models send null for every argument that they do not use.
        given = {key: value for key, value in arguments.items() if value is not None or key not in known}
        return spec.arguments.model_validate(given)
    except ValidationError as error:
        raise InputError(f"{describe_problems(error, 'argument')}. {spec.name} takes {', '.join(known)}.") from error
