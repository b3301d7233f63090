"""Entry points. Imports wait until the command is known, since a hook runs after every tool call."""

import os
import sys


def main() -> None:
    _fill_closed_streams()
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from tinyjuice_mcp.hook import main as run_hook

        run_hook(sys.argv[2:])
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


def serve() -> None:
    sys.argv.insert(1, "serve")
    main()


if __name__ == "__main__":
    main()
