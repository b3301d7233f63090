"""tinyjuice stats."""

import json
import math
from dataclasses import asdict
from typing import BinaryIO

import click

from tinyjuice_mcp.cli.options import with_runtime, write
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.savings.display import page, print_report
from tinyjuice_mcp.savings.summary import summarise


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--html", type=click.File("wb"), is_flag=False, flag_value="-", help="Write one self-contained page, or print it."
)
@click.option("--days", type=click.FloatRange(0, min_open=True), help="Count only the last days.")
@click.option("--price", type=click.FloatRange(0), help="Your price for a million input tokens.")
@with_runtime("store")
def stats(runtime: Runtime, as_json: bool, html: BinaryIO | None, days: float | None, price: float | None) -> None:
    """Show the context saved, net of retrievals."""
    if not all(math.isfinite(number or 0) for number in (days, price)):
        raise click.UsageError("--days and --price take finite numbers.")
    summary = summarise(runtime.ledger, days=days, price=price)
    if html:
        html.write(page(summary).encode())
    if as_json:
        write(json.dumps(asdict(summary), indent=2) + "\n")
    elif not html:
        print_report(summary)
