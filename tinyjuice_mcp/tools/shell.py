"""shell: run a command, and answer with a view of its output and how it ended."""

from collections.abc import Callable
from pathlib import Path

from tinyjuice import InputError, Result, StoreError
from tinyjuice.errors import DeclinedError
from tinyjuice.pipeline import publish
from tinyjuice.secrets import mask
from tinyjuice.shell.ends import head_and_tail
from tinyjuice.text.tokens import fits, longest_prefix
from tinyjuice.views.budget import Budget
from tinyjuice.views.result import Step, result_of
from tinyjuice.views.view import WholeView
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.system.processes import Outcome, run_unattended, shell_argv
from tinyjuice_mcp.tools.specs import Shell

_PROGRESS_SECONDS = 2.0
_STEP = "head and tail"


def run(arguments: Shell, context: Context) -> Reply:
    outcome = _execute(arguments, context)
    stdout, stderr = (output.decode("utf-8", "replace") for output in (outcome.stdout, outcome.stderr))

    def compacted(*, exact: bool) -> Result:
        return context.engine.compact(
            stdout,
            stderr=stderr,
            command=arguments.command,
            exit_code=outcome.exit_code,
            query=arguments.query,
            max_tokens=arguments.max_tokens,
            tool="" if exact else "shell",  # a profile set for the tool must not undo `raw`
            profile="off" if exact else context.profile,
        )

    result, notes = compacted(exact=arguments.raw), _notes(outcome, arguments.timeout)
    page = arguments.max_tokens or context.settings.budgets.page
    if not result.lossy and not fits(result.text, page):
        original = compacted(exact=True).text if result.report.compressor else result.text
        try:
            result = _ends(original, result, context, page, outcome.exit_code)
        except (DeclinedError, StoreError) as error:
            result = _one_page(original, result, page, from_end=outcome.exit_code != 0)
            notes.append(
                f"[only the {'end' if outcome.exit_code else 'start'} is shown, since the rest could not be kept "
                f"({error}); redirect the output to a file and use file_read]"
            )
    elif result.report.warning:
        notes.append(result.report.warning)
    if not result.lossy:
        notes.insert(0, f"[exit {outcome.exit_code}{'' if result.text else ', no output'}]")
    note = "\n".join(notes)
    return Reply(result.text, note, (result.report,)) if result.text else Reply(note, "", (result.report,))


def _execute(arguments: Shell, context: Context) -> Outcome:
    if not arguments.command.strip():
        raise InputError("command is empty.")
    folder = _folder(arguments.cwd, context)
    context.check_cancelled()
    try:
        return run_unattended(shell_argv(arguments.command), folder, arguments.timeout, _watcher(context))
    except (OSError, ValueError) as error:
        raise InputError(f"The command could not be started: {error}.") from error


def _folder(cwd: str, context: Context) -> Path:
    folder = context.workspace.resolve(cwd or ".")
    if not folder.is_dir():
        raise InputError(f"cwd must be a folder, and {cwd} is a file.")
    return folder


def _watcher(context: Context) -> Callable[[float, int], None]:
    reported = 0.0

    def on_poll(seconds: float, size: int) -> None:
        nonlocal reported
        context.check_cancelled()
        if seconds - reported >= _PROGRESS_SECONDS:
            reported = seconds
            context.progress(f"running for {seconds:.0f} s, {size} bytes of output")

    return on_poll


def _notes(outcome: Outcome, timeout: float) -> list[str]:
    notes = {
        f"[timed out after {timeout:g} s and was stopped; raise timeout if it needs longer]": outcome.timed_out,
        "[its background processes were stopped: nothing outlives a call]": outcome.left_jobs,
        "[a process that it detached is still running, and its later output is not shown]": outcome.has_escaped_job,
        "[bytes that are not UTF-8 are shown as \ufffd; to keep them, redirect to a file]": not (
            _is_utf8(outcome.stdout) and _is_utf8(outcome.stderr)
        ),
        f"[{outcome.lost_bytes} bytes in the middle were not captured; to keep them, redirect to a file]": bool(
            outcome.lost_bytes
        ),
    }
    return [note for note, applies in notes.items() if applies]


def _is_utf8(output: bytes) -> bool:
    try:
        output.decode()
    except UnicodeDecodeError:
        return False
    return True


def _ends(original: str, declined: Result, context: Context, max_tokens: int, exit_code: int) -> Result:
    masked, budget = mask(original), Budget(max_tokens)
    view = publish(head_and_tail(masked.text, budget, f"{_STEP}, exit {exit_code}"), context.store, budget)
    steps = (*declined.report.steps, Step(_STEP, True))
    return result_of(original, view, kind=declined.report.kind, steps=steps, secrets_masked=masked.count)


def _one_page(original: str, declined: Result, max_tokens: int, *, from_end: bool) -> Result:
    page = longest_prefix(original, max_tokens)
    if from_end:
        page = original[-len(page) :]
        while not fits(page, max_tokens):
            page = page[len(page) // 10 + 1 :]
    steps = (*declined.report.steps, Step(_STEP, False, "the store failed", failed=True))
    return result_of(original, WholeView(page), kind=declined.report.kind, steps=steps)
