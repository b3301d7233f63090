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
from tinyjuice.text import describe_problems, well_formed
from tinyjuice.views import tokens_of_views, unchanged
from tinyjuice_mcp.runtime import Context, Reply, Runtime
from tinyjuice_mcp.storage.ledger import RETRIEVAL
from tinyjuice_mcp.tools import specs

logger = logging.getLogger(__name__)


def call_tool(runtime: Runtime, context: Context, name: str, arguments: Mapping[str, Any]) -> Reply:
    """Failures come back as replies that say what to do next."""
    started = time.perf_counter()
    context = replace(context, store=ReplyStore(context.store))
    try:
        spec = _find(name, context)
        reply: Reply = import_module(f"{__package__}.{spec.module}").run(_validated(spec, arguments), context)
    except TinyJuiceError as error:
        reply = Reply(str(error), is_error=True)
    except Exception as error:
        # The exception's own message could quote content or a URL.
        logger.error("%s failed:\n%s%s", name, "".join(traceback.format_tb(error.__traceback__)), type(error).__name__)
        reply = Reply(
            f"{name} failed with {type(error).__name__}, a fault in TinyJuice. Try another way.", is_error=True
        )
    reply = _safe_to_send(reply)
    if name in specs.BY_NAME:
        for report, token in _records(specs.BY_NAME[name], arguments, reply):
            seconds = (time.perf_counter() - started) / max(len(reply.reports), 1)
            runtime.record(specs.BY_NAME[name].name, report, seconds=seconds, token=token, client=context.client)
    return reply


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
