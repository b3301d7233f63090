"""tinyjuice compact."""

import json
import time
from dataclasses import asdict
from typing import BinaryIO

import click

from tinyjuice_mcp.cli.one_run import for_one_run
from tinyjuice_mcp.cli.options import max_tokens_option, with_runtime, write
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
def compact(
    runtime: Runtime,
    file: BinaryIO,
    command: str,
    exit_code: int | None,
    query: str,
    report: bool,
    max_tokens: int | None,
) -> None:
    """Compact FILE, or standard input."""
    started, context = time.perf_counter(), for_one_run(runtime.context())
    decoded = decode_whole(file, "The input")
    result = context.engine.compact(
        decoded.text,
        command=command,
        exit_code=exit_code,
        query=query,
        max_tokens=max_tokens,
        tool="compact",
        arguments={"path": str(getattr(file, "name", ""))},
        profile=context.profile,
    )
    write(result.text + "\n" * bool(result.footer))
    runtime.record("compact", result.report, seconds=time.perf_counter() - started, token=result.token)
    for note in filter(None, [decoded.note, result.report.warning, report and json.dumps(asdict(result.report))]):
        click.echo(note, err=True)
