"""shell: run a command, and answer with a view of its output and how it ended."""

from collections.abc import Callable

from tinyjuice import InputError
from tinyjuice.text import join_lines
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.system.processes import Outcome, run_unattended, shell_argv
from tinyjuice_mcp.tools.outputs import Output, session_of, show
from tinyjuice_mcp.tools.specs import Shell

_PROGRESS_SECONDS = 2.0


def run(arguments: Shell, context: Context) -> Reply:
    outcome = _execute(arguments, context)
    stdout, stderr = (output.decode("utf-8", "replace") for output in (outcome.stdout, outcome.stderr))
    notes = _notes(outcome, stdout, stderr, arguments.timeout)
    hints = {"stderr": stderr, "command": arguments.command, "exit_code": outcome.exit_code, "query": arguments.query}
    page_tokens = arguments.max_tokens or context.settings.budgets.page
    output = Output(stdout, "shell", hints, arguments.raw, arguments.max_tokens, page_tokens)
    limit = context.limit and context.limit.less(join_lines(f"[exit {outcome.exit_code}]", *notes))
    with session_of(context) as held:
        result = show(output, limit, context, held)
    text, warning = result.text, result.report.warning
    if warning and result.footer:  # an exact end, whose footer says why there is no token
        text, warning = result.body, result.footer
    if not (result.lossy and f"exit {outcome.exit_code}" in text.partition("\n")[0]):  # most views open with it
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
