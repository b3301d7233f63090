"""tinyjuice run: run a command and print a view of its output."""

import contextlib
import functools
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from tinyjuice import TinyJuiceError
from tinyjuice.limits import MIN_TOKENS
from tinyjuice.shell import decide, stays_open
from tinyjuice_mcp.cli.options import Command, max_tokens_option, one_run_context, with_runtime
from tinyjuice_mcp.running.command import become, run_with_view
from tinyjuice_mcp.running.streams import viewed_streams
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.clients import CLAUDE_CODE, FAILED_RUN
from tinyjuice_mcp.system.processes import shell_argv


def _uncompacted_on_bad_settings(command: Command) -> Command:
    @functools.wraps(command)
    def invoke(**options: Any) -> None:
        try:
            command(**options)
        except TinyJuiceError as error:  # raised only before the command starts
            with contextlib.suppress(OSError):
                click.echo(f"tinyjuice: not compacting: {error}", err=True)
            become(_argv(options["words"], options["script"]))

    return invoke


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, metavar="[--] COMMAND [ARGS]...")
@click.option("-c", "script", metavar="SCRIPT", help="Run one string in the shell, in place of COMMAND.")
@click.option("--query", default="", help="What to keep in long output.")
@max_tokens_option
@_uncompacted_on_bad_settings
@with_runtime("store", "profile")
def run(runtime: Runtime, words: tuple[str, ...], script: str | None, query: str, max_tokens: int | None) -> NoReturn:
    """Run a command, print a view of its output, and exit with its code."""
    argv = _argv(words, script)
    command = script or shlex.join(words)
    context = one_run_context(runtime, CLAUDE_CODE if runtime.caller.variables.get("CLAUDECODE") == "1" else "")
    streams = viewed_streams()
    decision = decide(command, context.settings.shell_policy)
    if context.is_off("run") or not streams or not decision.compact:
        become(argv)
    # A command that is still running may need many views.
    interim_tokens = max((max_tokens or context.settings.budgets.view) // 2, MIN_TOKENS)

    def view(stdout: str, stderr: str, exit_code: int | None) -> tuple[str | None, str]:
        try:
            result = runtime.compact(
                context,
                stdout,
                stderr=stderr,
                command=command,
                exit_code=exit_code,
                query=query,
                max_tokens=interim_tokens if exit_code is None else max_tokens,
                tool="run",
                recorded_as=FAILED_RUN if exit_code else "run",
            )
        except Exception as error:  # no fault of ours may cost the caller the output
            return None, f"[not compacted: failed with {type(error).__name__}]"
        return result.text if result.report.compressor else None, result.report.warning

    # Nobody at a terminal could see a prompt that is held back.
    may_stay_open = os.isatty(0) or any(map(stays_open, decision.parts))
    has_rules = bool(decision.parts) and all(map(context.catalogue.names_for, decision.parts))
    wants_one_view = max_tokens is not None or has_rules
    run_with_view(argv, streams, view, should_end=wants_one_view and not may_stay_open)


def _argv(words: tuple[str, ...], script: str | None) -> Sequence[str]:
    if bool(words) == (script is not None):
        raise click.UsageError("Give either a command after --, or -c SCRIPT.")
    if script is not None:
        return shell_argv(script)
    # Windows finds npm.cmd and its like only by their full names.
    return [shutil.which(words[0]) or words[0], *words[1:]] if sys.platform == "win32" else words
