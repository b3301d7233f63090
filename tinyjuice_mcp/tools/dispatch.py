"""Run a tool by name. The server and the command line both come through here."""

import time
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from pydantic import ValidationError

from tinyjuice import InputError, TinyJuiceError
from tinyjuice.source import well_formed
from tinyjuice_mcp.config import describe_problems
from tinyjuice_mcp.runtime import Context, Reply, Runtime
from tinyjuice_mcp.tools import specs


def call_tool(runtime: Runtime, context: Context, name: str, arguments: Mapping[str, Any]) -> Reply:
    """Failures come back as replies that say what to do next."""
    started = time.perf_counter()
    try:
        spec = _find(name, context)
        reply: Reply = import_module(f"{__package__}.{spec.module}").run(_validated(spec, arguments), context)
    except TinyJuiceError as error:
        return Reply(well_formed(str(error)), is_error=True)
    for report in reply.reports:
        runtime.record(spec.name, report, seconds=time.perf_counter() - started, client=context.client)
    return Reply(well_formed(reply.text), well_formed(reply.note), reply.reports, reply.is_error)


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
