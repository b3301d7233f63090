"""The help of tinyjuice hook. A real run goes from __main__ straight to the hook, without loading click."""

import click

from tinyjuice_mcp.hook import main


@click.command()
@click.option("--rewrite", "prefixes", multiple=True, metavar="PREFIX", help="A command for PreToolUse to rewrite.")
def hook(prefixes: tuple[str, ...]) -> None:
    """Answer one Claude Code hook event from stdin. Set up by: tinyjuice install claude-code --hook"""
    main([f"--rewrite={prefix}" for prefix in prefixes])
