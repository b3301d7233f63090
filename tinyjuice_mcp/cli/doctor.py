"""tinyjuice doctor."""

import click

from tinyjuice_mcp.doctor import examine
from tinyjuice_mcp.installers.hosts import HOSTS
from tinyjuice_mcp.system.caller import Caller


@click.command()
@click.argument("names", nargs=-1, metavar="[HOST]...", type=click.Choice(list(HOSTS)))
@click.option("--project", is_flag=True, help="Start whatever command the current folder's settings give.")
@click.option("--store", envvar="TINYJUICE_STORE", metavar="PATH|memory", help="The store to check.")
def doctor(names: tuple[str, ...], project: bool, store: str | None) -> None:
    """Start each installed server and hook, call it, and check the store. Exits 1 on a problem."""
    healthy = True
    caller = Caller.of_this_process()
    for finding in examine([HOSTS[name] for name in names], caller, store, trust_project=project):
        status = click.style("problem", fg="red") if finding.repair else click.style("ok     ", fg="green")
        click.echo(f"{status} {finding.subject}: {finding.detail}")
        if finding.repair:
            click.echo(f"        repair: {finding.repair_command(caller)}")
            healthy = False
    if not healthy:
        raise SystemExit(1)
