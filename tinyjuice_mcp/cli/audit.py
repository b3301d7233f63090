"""tinyjuice audit."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

import click

from tinyjuice import InputError
from tinyjuice_mcp.audit.display import page, print_report
from tinyjuice_mcp.audit.totals import Audit, Tally
from tinyjuice_mcp.audit.transcripts import Found, find, usual_folders
from tinyjuice_mcp.audit.workers import replays
from tinyjuice_mcp.cli.options import write
from tinyjuice_mcp.system.caller import Caller


def _checked_page(ctx: click.Context, param: click.Parameter, path: str | None) -> str | None:
    """Before a replay that may take minutes. In `--html a.jsonl`, a transcript would be taken for the page's name."""
    if path and ".jsonl" in Path(path).suffixes:
        raise click.BadParameter("that names a transcript, which would be overwritten. Put PATH before --html.")
    if path and not os.access(Path(path).parent, os.F_OK):
        raise click.BadParameter(f"the folder {Path(path).parent} does not exist.")
    return path


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, readable=False, writable=True, allow_dash=True),
    is_flag=False,
    flag_value="-",
    callback=_checked_page,
    help="Write one self-contained page, or print it.",
)
def audit(paths: tuple[Path, ...], as_json: bool, html: str | None) -> None:
    """Show what the hook would have saved in your own sessions.

    Replays Claude Code and Codex transcripts on this machine, and stores nothing. A PATH is a transcript or a folder
    of them. The default is the two hosts' own folders.
    """
    caller = Caller.of_this_process()
    places = paths or usual_folders(caller)
    report = _replay_all(find(paths or [place for place in places if os.access(place, os.F_OK)]), caller)
    for each in report.problems:
        click.echo(f"{each.path}: {each.problem}.", err=True)
    if not report.totals["transcripts"].value:
        looked_in = ", ".join(map(str, places))
        raise InputError(f"No Claude Code or Codex transcripts in {looked_in}. Give the path of one, or of a folder.")
    if html:
        with click.open_file(html, "wb", lazy=True) as file:
            file.write(page(report).encode())
    if as_json:
        write(json.dumps(asdict(report), indent=2) + "\n")
    elif not html:
        print_report(report)


def _replay_all(found: Found, caller: Caller) -> Audit:
    tally, hidden = Tally(found.problems), not sys.stderr.isatty()
    with click.progressbar(length=sum(found.sizes.values()), label="Replaying", file=sys.stderr, hidden=hidden) as bar:
        for replay in replays(found.sizes, caller, bar.update):
            tally.add(replay)
    return tally.audit()
