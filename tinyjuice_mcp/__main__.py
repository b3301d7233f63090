"""Entry points. Imports wait until the command is known, since a hook runs after every tool call."""

import os
import sys

_EVENT_SECONDS = 0.5  # a host writes a hook's event as soon as it has started us


def main() -> None:
    _fill_closed_streams()
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from tinyjuice_mcp.hook import main as run_hook

        run_hook(sys.argv[2:])
        return
    if not sys.argv[1:] and _is_sent_hook_event():
        sys.stdin.buffer.read()  # or the host's write would fail
        return

    from tinyjuice_mcp.cli import cli

    try:
        cli(prog_name="tinyjuice")
    except* BrokenPipeError:  # click ends quietly on one too, but not on one that a task group has wrapped
        failure: str | int = 1
    except* OSError as errors:  # such as a full disk
        error: BaseException = errors
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        failure = f"Error: {error}"
    sys.stdout = None  # or Python would try the write again as it exits
    sys.exit(failure)


def _fill_closed_streams() -> None:
    """Each takes its own descriptor, being the lowest free one. It is not inherited, so a command finds it closed."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115, PTH123


def _is_sent_hook_event() -> bool:
    """VS Code runs Claude Code's hooks without their `args`, and would take a usage error as "block this tool"."""
    from tinyjuice_mcp.running.streams import readable

    try:
        sent = os.read(0, 2**16) if not os.isatty(0) and readable([0], _EVENT_SECONDS) else b""
    except OSError:
        return False
    return b'"hook_event_name"' in sent or b'"hookEventName"' in sent  # VS Code has used both


def serve() -> None:
    sys.argv.insert(1, "serve")
    main()


if __name__ == "__main__":
    main()
