"""tinyjuice audit."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

import click

from tinyjuice import InputError
from tinyjuice_mcp.audit.display import page, print_report
from tinyjuice_mcp.audit.totals import Audit, Tally
from tinyjuice_mcp.audit.transcripts import Found, find, usual_folders
from tinyjuice_mcp.audit.workers import replays
from tinyjuice_mcp.cli.options import write
from tinyjuice_mcp.system.caller import Caller


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--html", type=click.File("wb"), is_flag=False, flag_value="-", help="Write one self-contained page, or print it."
)
def audit(paths: tuple[Path, ...], as_json: bool, html: BinaryIO | None) -> None:
    """Show what the hook would have saved in your own sessions.

    Replays Claude Code and Codex transcripts on this machine, and stores nothing. A PATH is a transcript or a folder
    of them. The default is the two hosts' own folders.
    """
    caller = Caller.of_this_process()
    places = paths or usual_folders(caller)
    report = _replay_all(find(paths or [place for place in places if place.exists()]), caller)
    for each in report.problems:
        click.echo(f"{each.path}: {each.problem}.", err=True)
    if not report.totals["transcripts"].value:
        looked_in = ", ".join(map(str, places))
        raise InputError(f"No Claude Code or Codex transcripts in {looked_in}. Give the path of one, or of a folder.")
    if html:
        html.write(page(report).encode())
    if as_json:
        write(json.dumps(asdict(report), indent=2) + "\n")
    elif not html:
        print_report(report)


def _replay_all(found: Found, caller: Caller) -> Audit:
    tally, hidden = Tally(found.problems), not sys.stderr.isatty()
    with click.progressbar(length=sum(found.sizes.values()), label="Replaying", file=sys.stderr, hidden=hidden) as bar:
        for replay in replays(found.sizes, caller):
            tally.add(replay)
            bar.update(found.sizes[replay.path])
    return tally.audit()
