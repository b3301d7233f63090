"""Compact a conversation, or report on a subagent's transcript."""

import json
from typing import Any, BinaryIO

import click

from tinyjuice import InputError, conversation, limits
from tinyjuice.text import count_tokens, json_text, well_formed
from tinyjuice_mcp.cli.options import TOKENS, Command, max_tokens_option, one_run_context, with_runtime, write
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.files import decode_whole

_CONVERTERS = {
    "openai": (conversation.from_openai, conversation.to_openai),
    "anthropic": (conversation.from_anthropic, conversation.to_anthropic),
}
_OVER_BUDGET_STATUS = 3


def _provider_options(command: Command) -> Command:
    url_help = "An OpenAI-compatible endpoint. Its key, if any, is in TINYJUICE_SUMMARY_API_KEY."
    click.option("--summary-model", envvar="TINYJUICE_SUMMARY_MODEL", help="The model at that endpoint.")(command)
    return click.option("--summary-url", envvar="TINYJUICE_SUMMARY_URL", metavar="URL", help=url_help)(command)


@click.group()
def history() -> None:
    """Compact a conversation, or report on an agent's transcript."""


@history.command()
@click.argument("file", type=click.File("rb"))
@click.option("--max-tokens", required=True, type=TOKENS, help="The budget.")
@_provider_options
@click.option("--allow-fallback", is_flag=True, help="Use the deterministic summary if the model answers badly.")
@with_runtime("store")
def compact(
    runtime: Runtime, file: BinaryIO, max_tokens: int, allow_fallback: bool, summary_url: str, summary_model: str
) -> None:
    """Print FILE, a JSON list of OpenAI or Anthropic messages, compacted and in the same format.

    FILE may also be a whole request, or - for standard input. The exit status is 3 if the result is over budget.
    """
    document = _parsed(_read(file))
    request = document if isinstance(document, dict) else {"messages": document}
    if not isinstance(request.get("messages"), list):
        raise InputError('Expected a JSON list of messages, or an object with a "messages" list.')
    to_messages, from_messages = _CONVERTERS[conversation.detect_format(request["messages"])]
    overhead = sum(
        count_tokens(well_formed(json_text.dumps(request[key]))) for key in ("system", "tools") if key in request
    )
    if overhead >= max_tokens:
        raise InputError(f"The system prompt and tools alone are over budget, at {overhead:,} tokens.")
    outcome = conversation.compact(
        to_messages(request["messages"]),
        one_run_context(runtime).store,
        conversation.ContextBudget(max_tokens, overhead_tokens=overhead, trigger=1, recent_turns=None),
        provider=_provider(summary_url, summary_model),
        allow_fallback=allow_fallback,
    )
    messages = from_messages(outcome.messages)
    if isinstance(document, dict):
        output = json_text.dumps(document | {"messages": messages})
    else:
        output = "[\n" + ",\n".join(map(json_text.dumps, messages)) + "\n]"
    write(output.encode(errors="backslashreplace").decode() + "\n")  # half a surrogate pair goes back to its escape
    done = f"{outcome.digested} digested, {outcome.replaced} summarised, {outcome.repaired} repaired"
    click.echo(f"{outcome.tokens_before + overhead:,} -> {outcome.tokens_after + overhead:,} tokens: {done}", err=True)
    for problem in outcome.problems:
        click.echo(problem, err=True)
    if not outcome.fits:
        raise SystemExit(_OVER_BUDGET_STATUS)


@history.command()
@click.argument("file", type=click.File("rb"))
@max_tokens_option
@_provider_options
@with_runtime("store")
def report(runtime: Runtime, file: BinaryIO, max_tokens: int | None, summary_url: str, summary_model: str) -> None:
    """Print the conclusion, findings and evidence of FILE: a JSON Lines transcript, or a JSON list of messages."""
    result = conversation.report(
        _as_lines(_read(file)),
        one_run_context(runtime).store,
        max_tokens=max_tokens or limits.VIEW_TOKENS,
        provider=_provider(summary_url, summary_model),
    )
    write(result.text + "\n")
    for step in result.report.steps:
        if step.failed:
            click.echo(f"The deterministic report stands, because {step.reason}.", err=True)


def _read(file: BinaryIO) -> str:
    decoded = decode_whole(file, "The file")
    if decoded.note:
        click.echo(decoded.note, err=True)
    if not decoded.text.strip():
        raise InputError("The file is empty.")
    return decoded.text


def _parsed(text: str) -> Any:
    try:
        return json_text.loads(text)
    except json.JSONDecodeError as error:
        hint = " For a JSON Lines transcript, use `tinyjuice history report`." if error.msg == "Extra data" else ""
        raise InputError(f"The file is not JSON: {error}.{hint}") from None
    except ValueError as error:
        raise InputError(str(error)) from None


def _as_lines(text: str) -> str:
    """A list of messages is stored one a line, so that the report's line numbers address it."""
    document = _parsed(text) if text.lstrip().startswith("[") else (json_text.loads_object(text) or {}).get("messages")
    return "".join(json_text.dumps(message) + "\n" for message in document) if isinstance(document, list) else text


def _provider(url: str | None, model: str | None) -> conversation.SummaryProvider | None:
    if not url and not model:
        return None
    if not url or not model:
        raise click.UsageError("Give --summary-url and --summary-model together.")
    from tinyjuice_mcp.summary_provider import OpenAICompatibleProvider

    return OpenAICompatibleProvider(url, model)
