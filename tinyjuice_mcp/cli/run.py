"""tinyjuice run: run a command and print a view of its output."""

import contextlib
import functools
import os
import shlex
import shutil
import stat
import sys
import time
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from tinyjuice import TinyJuiceError
from tinyjuice.shell.policy import decide
from tinyjuice_mcp.cli.one_run import for_one_run
from tinyjuice_mcp.cli.options import Command, max_tokens_option, with_runtime, write
from tinyjuice_mcp.clients import FAILED_RUN
from tinyjuice_mcp.processes import Outcome, run_attended, shell_argv
from tinyjuice_mcp.runtime import Context, Runtime


def _unaided_on_bad_settings(command: Command) -> Command:
    @functools.wraps(command)
    def invoke(**options: Any) -> None:
        try:
            command(**options)
        except TinyJuiceError as error:  # raised only before the command starts
            click.echo(f"tinyjuice: not compacting: {error}", err=True)
            sys.exit(_execute(_argv(options["words"], options["script"]), capture=False).exit_code)

    return invoke


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, metavar="[--] COMMAND [ARGS]...")
@click.option("-c", "script", metavar="SCRIPT", help="Run one string in the shell, in place of COMMAND.")
@click.option("--query", default="", help="What to keep in long output.")
@max_tokens_option
@_unaided_on_bad_settings
@with_runtime("store", "profile")
def run(runtime: Runtime, words: tuple[str, ...], script: str | None, **options: Any) -> NoReturn:
    """Run a command, print a view of its output, and exit with its code."""
    argv, command = _argv(words, script), script or shlex.join(words)
    context = for_one_run(runtime.context(client="claude-code" if os.environ.get("CLAUDECODE") == "1" else ""))
    merge = _streams_are_one()
    is_off = context.settings.tool_profiles.get("run", context.profile) == "off"
    if is_off or not decide(command, context.settings.shell_policy).compact or (_stdout_is_file() and not merge):
        sys.exit(_execute(argv, capture=False).exit_code)

    outcome = _execute(argv, capture=True, merge=merge)
    try:
        view, note = _view(runtime, context, command, outcome, options)
    except Exception as error:  # no fault of ours may cost the caller the output
        view, note = None, f"[not compacted: failed with {type(error).__name__}]"
    with contextlib.suppress(BrokenPipeError):
        if view is None:
            for stream, output in ((sys.stdout, outcome.stdout), (sys.stderr, outcome.stderr)):
                stream.buffer.write(output)
                stream.buffer.flush()
        else:
            write(view if view.endswith("\n") else view + "\n")
        if note:
            click.echo(note, err=True)
    sys.exit(outcome.exit_code)


def _argv(words: tuple[str, ...], script: str | None) -> Sequence[str]:
    if bool(words) == (script is not None):
        raise click.UsageError("Give either a command after --, or -c SCRIPT.")
    if script is not None:
        return shell_argv(script)
    # Windows finds npm.cmd and its like only by their full names.
    return [shutil.which(words[0]) or words[0], *words[1:]] if sys.platform == "win32" else words


def _execute(argv: Sequence[str], *, capture: bool, merge: bool = False) -> Outcome:
    try:
        return run_attended(argv, capture=capture, merge=merge)
    except OSError as error:
        click.echo(f"tinyjuice: {argv[0]}: {error.strerror}", err=True)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)  # as a shell would


def _view(
    runtime: Runtime, context: Context, command: str, outcome: Outcome, options: dict[str, Any]
) -> tuple[str | None, str]:
    """The view, or None when the output should pass as it is; and a note for stderr."""
    if outcome.lost_bytes:
        click.echo(f"[{outcome.lost_bytes} bytes in the middle were not captured]", err=True)
    if b"\0" in outcome.stdout:
        return None, ""
    started = time.perf_counter()
    result = context.engine.compact(
        outcome.stdout.decode("utf-8", "replace"),
        stderr=outcome.stderr.decode("utf-8", "replace"),
        command=command,
        exit_code=outcome.exit_code,
        tool="run",
        profile=context.profile,
        **options,
    )
    seconds = time.perf_counter() - started
    tool = FAILED_RUN if outcome.exit_code else "run"
    runtime.record(tool, result.report, seconds=seconds, token=result.token, client=context.client)
    return result.text if result.report.compressor else None, result.report.warning


def _streams_are_one() -> bool:
    """Agents' hosts that capture through a file send both streams to it, which `> file` does not."""
    return os.path.sameopenfile(1, 2)


def _stdout_is_file() -> bool:
    return stat.S_ISREG(os.fstat(1).st_mode)
