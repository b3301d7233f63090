"""The commands that set TinyJuice up in a host: install, uninstall, doctor and hook."""

import click

from tinyjuice_mcp.hook import main as run_hook
from tinyjuice_mcp.installers import changes
from tinyjuice_mcp.installers.entries import SKIM_FLAG, written_flags
from tinyjuice_mcp.installers.hosts import CLAUDE_CODE, CLAUDE_DESKTOP, CODEX, GEMINI, HOSTS, Host
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import run_prefix

_host_argument = click.argument("name", metavar="HOST", type=click.Choice(list(HOSTS)))
_project_option = click.option("--project", is_flag=True, help="Use the current folder's settings, not the user's.")
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show the change and write nothing.")
_EPILOG = f"HOST is one of {', '.join(HOSTS)}."


@click.command(epilog=_EPILOG)
@_host_argument
@_project_option
@_dry_run_option
@click.option("--root", "roots", multiple=True, metavar="DIR", help="A folder that may be read. Repeatable.")
@click.option("--allow-host", "private_hosts", multiple=True, metavar="HOST[:PORT]", help="A private host to allow.")
@click.option("--allow-shell", is_flag=True, help="Offer the shell tool.")
@click.option("--hook", is_flag=True, help="Also compact the results of the host's own tools and of other servers.")
@click.option(
    "--skim-reads", is_flag=True, help="With --hook: show a long source file as its outline and what matters."
)
@click.option(
    "--rewrite",
    "prefixes",
    multiple=True,
    metavar="PREFIX",
    help="Claude Code: send commands that start so through tinyjuice run, to compact failures too. Repeatable.",
)
def install(
    name: str,
    project: bool,
    dry_run: bool,
    roots: tuple[str, ...],
    private_hosts: tuple[str, ...],
    allow_shell: bool,
    hook: bool,
    skim_reads: bool,
    prefixes: tuple[str, ...],
) -> None:
    """Add the server to a host's settings."""
    host = HOSTS[name]
    caller = Caller.of_this_process()
    _check_hook_options(host, hook=hook, skim_reads=skim_reads, prefixes=prefixes)
    flags = written_flags([_existing_folder(root, caller) for root in roots], private_hosts, allow_shell=allow_shell)
    folder = caller.folder("working") if project else None
    planned = changes.plan_install(host, folder, caller, flags, hook=hook, prefixes=prefixes, skim_reads=skim_reads)
    if not _carry_out(host, planned, dry_run, "add to", "Added to"):
        click.echo(f"Already installed in {planned[0].path}")
    elif not dry_run:
        if host is CLAUDE_DESKTOP and "--root" not in planned[0].snippet:
            click.echo(f"{host.title} has no project folder. To read files, run this again with --root DIR.")
        if host is CODEX and project:
            click.echo(f"{host.title} reads this file only in a project that you have marked as trusted.")
        if host is CODEX and any(change.after != change.before for change in planned[1:]):
            click.echo(f"{host.title} skips a new or changed hook until you trust it. Type /hooks there to do so.")
        if host is GEMINI:
            click.echo(f"{host.title} starts servers only in a folder that you have marked as trusted.")
        if prefixes:
            click.echo(
                "Your allow rules do not match a rewritten command. To allow one without a prompt, add its rule:"
            )
            for prefix in prefixes:
                click.echo(f"  Bash({run_prefix()} {' '.join(prefix.split())} *)")
        click.echo(f"Restart {host.title}. To check the result, run: tinyjuice doctor")


@click.command(epilog=_EPILOG)
@_host_argument
@_project_option
@_dry_run_option
@click.option("--hook", is_flag=True, help="Remove only the hooks, and keep the server.")
def uninstall(name: str, project: bool, dry_run: bool, hook: bool) -> None:
    """Remove the server and hooks from a host's settings."""
    host = HOSTS[name]
    caller = Caller.of_this_process()
    _check_hook_options(host, hook=hook)
    planned = changes.plan_uninstall(host, caller.folder("working") if project else None, caller, only_hooks=hook)
    if not _carry_out(host, planned, dry_run, "remove from", "Removed from"):
        click.echo(f"Nothing to remove from {host.title}'s {'project' if project else 'user'} settings.")


@click.command()
@click.argument("names", nargs=-1, metavar="[HOST]...", type=click.Choice(list(HOSTS)))
@click.option("--project", is_flag=True, help="Start whatever command the current folder's settings give.")
@click.option("--store", envvar="TINYJUICE_STORE", metavar="PATH|memory", help="The store to check.")
def doctor(names: tuple[str, ...], project: bool, store: str | None) -> None:
    """Start each installed server and hook, call it, and check the store. Exits 1 on a problem."""
    from tinyjuice_mcp.doctor import examine  # it loads the SDK, which takes a second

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


@click.command()
@click.option("--rewrite", "prefixes", multiple=True, metavar="PREFIX", help="A command for PreToolUse to rewrite.")
@click.option("--skim-reads", is_flag=True, help="As skim_reads in the config.")
def hook(prefixes: tuple[str, ...], skim_reads: bool) -> None:
    """Answer one hook event from stdin. Set up by: tinyjuice install HOST --hook"""
    # Here for its help: a real run goes from __main__ straight to the hook, without loading click.
    run_hook([*(f"--rewrite={prefix}" for prefix in prefixes), *([SKIM_FLAG] if skim_reads else [])])


def _check_hook_options(host: Host, *, hook: bool, skim_reads: bool = False, prefixes: tuple[str, ...] = ()) -> None:
    if hook and not host.hook_matchers:
        raise click.UsageError("--hook is for claude-code, codex and gemini. For other hosts, see tinyjuice proxy.")
    if skim_reads and not hook:
        raise click.UsageError("--skim-reads needs --hook.")
    if prefixes and host is not CLAUDE_CODE:
        raise click.UsageError("--rewrite is for claude-code.")
    if not all(prefix.split() and "*" not in prefix for prefix in prefixes):
        raise click.UsageError('--rewrite takes the first words of a command, such as "npm test", with no wildcard.')


def _existing_folder(root: str, caller: Caller) -> str:
    folder = caller.locate(caller.expanded(root))
    if not folder.is_dir():
        raise click.BadParameter(f"{root} is not a folder.", param_hint="--root")
    return str(folder.resolve())


def _carry_out(host: Host, planned: list[changes.Change], dry_run: bool, to_do: str, done: str) -> bool:
    """Returns whether there was anything to change."""
    for place in changes.entries_left_alone(host, planned):
        click.echo(f"Left as it is: your own entry that names tinyjuice, under {place}")
    needed = [change for change in planned if change.after != change.before]
    for change in needed:
        if dry_run:
            click.echo(f"Would {to_do} {change.path}:\n{change.snippet}")
            continue
        changes.apply(change)
        backup = "" if change.backup is None else f" (backup: {changes.backup_path(change.path).name})"
        click.echo(f"{done} {change.path}{backup}")
    return bool(needed)
