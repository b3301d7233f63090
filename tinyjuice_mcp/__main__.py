"""Entry points. Imports wait until the command is known, since a hook runs after every tool call."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from tinyjuice_mcp.hook import main as run_hook

        run_hook(sys.argv[2:])
        return

    from tinyjuice_mcp.cli import cli

    cli(prog_name="tinyjuice")


def serve() -> None:
    sys.argv.insert(1, "serve")
    main()


if __name__ == "__main__":
    main()
