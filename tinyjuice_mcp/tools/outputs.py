"""Another program's output as its agent gets it: less what that agent was shown, and within its host's limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from tinyjuice import Engine, Result, Session
from tinyjuice.text import join_lines
from tinyjuice.views import Budget
from tinyjuice_mcp.runtime import Context
from tinyjuice_mcp.runtime.result_limits import ResultLimit, shrunk
from tinyjuice_mcp.runtime.sessions import HeldSession, agent_session
from tinyjuice_mcp.tools.ends import ends_of


@dataclass(frozen=True, slots=True)
class Output:
    text: str
    tool: str
    hints: dict[str, Any] = field(default_factory=dict)
    """For `Engine.compact`."""
    is_raw: bool = False
    max_tokens: int | None = None
    page_tokens: int | None = None
    """The most to show of text that is not compacted."""


@contextmanager
def session_of(context: Context) -> Iterator[HeldSession | None]:
    """None when the client does not say whose call this is."""
    if context.agent is None:
        yield None
        return
    # The user's leave to skim is for the host's own reads, and no words come with a call to steer a skim.
    unskimmed = context.with_settings(skim_reads=False)
    with agent_session(unskimmed, context.agent) as held:
        yield held
        if context.cancelled.is_set():
            held.discard()


def show(output: Output, limit: ResultLimit | None, context: Context, held: HeldSession | None) -> Result:
    """Raises InputError for a text that is over the engine's limit."""
    session = held.session if held and not output.is_raw else None
    first = _compacted(output, session or context.engine, context)

    def within(tokens: int) -> Result:
        smaller = _compacted(replace(output, max_tokens=tokens), context.engine, context)
        return _paged(smaller, output, tokens, context)

    paged = _paged(first, output, output.page_tokens, context) if output.page_tokens else first
    result = shrunk(limit, paged, within, lambda each: join_lines(each.text, each.report.warning))
    if held and (result is not first or session is None):
        held.discard()
        held.advance(result.report.tokens_out)
    return result


def _compacted(output: Output, compactor: Engine | Session, context: Context) -> Result:
    return compactor.compact(
        output.text,
        max_tokens=output.max_tokens,
        tool="" if output.is_raw else output.tool,  # a profile set for the tool must not undo `raw`
        profile="off" if output.is_raw else context.profile,
        **output.hints,
    )


def _paged(result: Result, output: Output, tokens: int, context: Context) -> Result:
    page = Budget(tokens)
    if result.lossy or page.fits(result.text):
        return result
    exact = _compacted(replace(output, is_raw=True), context.engine, context) if result.report.compressor else result
    return ends_of(exact.text, result.report.kind, output.hints.get("exit_code"), page, context.store)
