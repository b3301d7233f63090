"""shell: run a command, and answer with a view of its output and how it ended."""

from collections.abc import Callable

from tinyjuice import InputError, Result, Store
from tinyjuice.errors import DeclinedError
from tinyjuice.secrets import mask
from tinyjuice.shell import head_and_tail
from tinyjuice.text import join_lines
from tinyjuice.views import Budget, Span, Subject, Unstored, present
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

    result, notes = compacted(exact=arguments.raw), _notes(outcome, stdout, stderr, arguments.timeout)
    page = Budget(arguments.max_tokens or context.settings.budgets.page)
    text, warning = result.text, result.report.warning
    if not result.lossy and not page.fits(text):
        exact = compacted(exact=True).text if result.report.compressor else text
        result = _ends(exact, result.report.kind, outcome.exit_code, page, context.store)
        text, warning = (result.text, "") if result.lossy else (result.body, result.footer)
    if not result.lossy:  # a view has the exit code in its first line
        notes.insert(0, f"[exit {outcome.exit_code}]" if text else f"[exit {outcome.exit_code}, no output]")
    note = join_lines(*notes, warning)
    return Reply(text, note, (result.report,)) if text else Reply(note, "", (result.report,))


def _execute(arguments: Shell, context: Context) -> Outcome:
    if not arguments.command.strip():
        raise InputError("command is empty.")
    argv, folder = shell_argv(arguments.command), context.workspace.resolve(arguments.cwd or ".")
    if not folder.is_dir():
        raise InputError(f"cwd must be a folder, and {arguments.cwd} is a file.")
    context.check_cancelled()
    try:
        return run_unattended(argv, folder, context.caller.variables, arguments.timeout, _watcher(context))
    except (OSError, ValueError) as error:
        raise InputError(f"The command could not be started: {error}.") from error


def _watcher(context: Context) -> Callable[[float, int], None]:
    reported = 0.0

    def on_poll(seconds: float, size: int) -> None:
        nonlocal reported
        context.check_cancelled()
        if seconds - reported >= _PROGRESS_SECONDS:
            reported = seconds
            context.progress(f"running for {seconds:.0f} s, {size} bytes of output")

    return on_poll


def _notes(outcome: Outcome, stdout: str, stderr: str, timeout: float) -> list[str]:
    notes = []
    if outcome.timed_out:
        notes.append(f"[timed out after {timeout:g} s and was stopped; raise timeout if it needs longer]")
    if outcome.left_jobs:
        notes.append("[its background processes were stopped: nothing outlives a call]")
    if outcome.has_escaped_job:
        notes.append("[a process that it detached is still running, and its later output is not shown]")
    if (stdout.encode(), stderr.encode()) != (outcome.stdout, outcome.stderr):
        notes.append("[bytes that are not UTF-8 are shown as \ufffd; to keep them, redirect to a file]")
    if outcome.lost_bytes:
        notes.append(f"[{outcome.lost_bytes} bytes in the middle were not captured; to keep them, redirect to a file]")
    return notes


def _ends(output: str, kind: str, exit_code: int, budget: Budget, store: Store) -> Result:
    """Output that is not to be compacted, but is over a page."""
    masked = mask(output)
    selection = head_and_tail(masked.text, budget, f"{_STEP}, exit {exit_code}")
    unstored = Unstored("end" if exit_code else "start", "To see it all, redirect it to a file and use file_read.")
    subject = Subject(output, kind, _STEP, masked.count)
    try:
        return present(selection, budget, store, subject, unstored=unstored)
    except DeclinedError:  # in a script that takes several tokens a character, not one line may fit
        end = budget.inside_frame.share(0.5).end_of(masked.text)
        selection.spans = [Span(len(masked.text) - len(end), len(masked.text))]
        return present(selection, budget, store, subject, unstored=unstored)
