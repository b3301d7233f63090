"""tinyjuice compact."""

import json
from dataclasses import asdict
from typing import Any, BinaryIO

import click

from tinyjuice.text import join_lines
from tinyjuice_mcp.cli.options import max_tokens_option, one_run_context, with_runtime, write
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.files import decode_whole


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--command", default="", help="The command that printed the text.")
@click.option("--exit-code", type=int, help="Its exit code.")
@click.option("--query", default="", help="What to keep.")
@click.option("--report", is_flag=True, help="Print the report on stderr, as JSON.")
@max_tokens_option
@with_runtime("store", "profile")
def compact(runtime: Runtime, file: BinaryIO, report: bool, **hints: Any) -> None:
    """Compact FILE, or standard input."""
    context = one_run_context(runtime)
    decoded = decode_whole(file, "The input")
    arguments = {"path": str(getattr(file, "name", ""))}
    result = runtime.compact(context, decoded.text, tool="compact", arguments=arguments, **hints)
    write(result.text + "\n" if result.footer else result.text)
    if notes := join_lines(decoded.note, result.report.warning):
        click.echo(notes, err=True)
    if report:
        click.echo(json.dumps(asdict(result.report)), err=True)
