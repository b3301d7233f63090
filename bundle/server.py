"""The bundle's entry point. The host passes each picked folder as one bare argument."""

import sys

from tinyjuice_mcp.cli import cli

if __name__ == "__main__":
    cli(["serve", *(f"--root={folder}" for folder in sys.argv[1:])], prog_name="tinyjuice")
