"""tinyjuice reduce-json: compaction for adapters that speak the JSON protocol of the npm package tokenjuice."""

import json
import shlex
import sys
import time
from typing import Any, BinaryIO

import click
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from tinyjuice import InputError, Result, StoreError, limits
from tinyjuice.secrets import mask
from tinyjuice.shell import decide
from tinyjuice.store import keep
from tinyjuice.text import describe_problems, join_lines, well_formed
from tinyjuice.views import Budget
from tinyjuice_mcp.cli.options import one_run_context, with_runtime, write
from tinyjuice_mcp.runtime import Context, Runtime
from tinyjuice_mcp.system.files import decode_whole

_FITTING_ROUNDS = 4


class _Shape(BaseModel):
    """Adapters send more fields than these, and the protocol ignores them."""

    model_config = ConfigDict(alias_generator=to_camel, strict=True)


class _Input(_Shape):
    tool_name: str
    command: str | None = None
    argv: list[str] | None = None
    args: dict[str, Any] | None = None
    stdout: str | None = None
    stderr: str | None = None
    combined_text: str | None = None
    exit_code: int | None = None

    @property
    def command_line(self) -> str:
        return self.command or shlex.join(self.argv or [])


class _Options(_Shape):
    raw: bool | None = None
    no_omit: bool | None = None
    store: bool | None = None
    trace: bool | None = None
    record_stats: bool | None = None
    max_inline_chars: int | None = Field(None, gt=0)


class _Envelope(_Shape):
    input: _Input
    options: _Options | None = None


@click.command("reduce-json")
@click.argument("file", type=click.File("rb"), default="-")
@with_runtime("store", "profile")
def reduce_json(runtime: Runtime, file: BinaryIO) -> None:
    """Compact a tool result given as JSON, and answer in JSON."""
    started = time.perf_counter()
    context = one_run_context(runtime)
    request = _read(decode_whole(file, "The request").text)
    given, options = request.input, request.options or _Options.model_validate({})
    result = _compact(given, options, context)
    if options.record_stats is not False:
        runtime.record("reduce-json", result.report, seconds=time.perf_counter() - started, token=result.token)
    write(json.dumps(_response(given, options, result, context), indent=2) + "\n")
    if result.report.warning:
        click.echo(result.report.warning, err=True)


def _read(text: str) -> _Envelope:
    try:
        payload = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request is not JSON: {error}.") from error
    if not isinstance(payload, dict):
        raise InputError('The request must be an object: {"toolName": ...} or {"input": {...}, "options": {...}}.')
    is_bare = "toolName" in payload or "input" not in payload
    try:
        return _Envelope.model_validate({"input": payload} if is_bare else payload)
    except ValidationError as error:
        raise InputError(f"{describe_problems(error, 'field')}.") from error


def _compact(given: _Input, options: _Options, context: Context) -> Result:
    """`maxInlineChars` is met by lowering the token budget, as far as the smallest budget allows."""
    engine, profile = context.engine, context.profile
    if options.raw:
        profile = "off"
    elif options.no_omit and profile == "full":
        profile = "light"
    limit = options.max_inline_chars
    tokens = None if limit is None else int(Budget.tokens_in(min(limit, sys.maxsize)))
    for _ in range(_FITTING_ROUNDS):
        budget = None if tokens is None else min(max(tokens, limits.MIN_TOKENS), limits.MAX_TOKENS)
        result = engine.compact(
            given.combined_text or given.stdout or "",
            stderr="" if given.combined_text else given.stderr or "",
            command=given.command_line,
            exit_code=given.exit_code,
            max_tokens=budget,
            tool="" if options.raw or options.no_omit else given.tool_name,
            arguments=given.args,
            profile=profile,
        )
        if limit is None or len(result.text) <= limit or budget == limits.MIN_TOKENS:
            break
        tokens = int(result.report.tokens_out * limit / len(result.text) * 0.95)
    return result


def _response(given: _Input, options: _Options, result: Result, context: Context) -> dict[str, Any]:
    report = result.report
    original = given.combined_text or join_lines(given.stdout or "", given.stderr or "")
    text = result.text if report.compressor else original
    matched = {"family": report.kind, "matchedReducer": report.rule or "generic/fallback"}
    response: dict[str, Any] = {
        "inlineText": text,
        "previewText": text,
        "facts": {},
        "compaction": {"authoritative": result.lossy, "kinds": [step.name for step in report.steps if step.applied]},
        "stats": {
            "rawChars": len(original),
            "reducedChars": len(text),
            "ratio": len(text) / len(original) if original else 1,
        },
        "classification": {**matched, "confidence": 1 if report.rule else 0, "matchedCommand": given.command_line},
    }
    token = result.token
    if not token and options.store:
        try:
            token = keep(context.store, mask(well_formed(original)).text).token
        except StoreError as error:
            click.echo(f"[not stored: {error}]", err=True)
    if token:
        response["rawRef"] = {"id": token, "storage": "tinyjuice"}
    if options.trace:
        argv = decide(given.command_line, context.settings.shell_policy).argv
        response["trace"] = {
            **matched,
            "normalizedCommand": shlex.join(argv),
            "normalizedArgv": argv,
            "skipReason": report.skip_reason,
        }
    return response
