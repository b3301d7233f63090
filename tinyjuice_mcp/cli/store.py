"""tinyjuice store ls|purge."""

import time

import click

from tinyjuice_mcp.cli.options import with_runtime
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.storage.memories import DiskMemories
from tinyjuice_mcp.storage.originals import SqliteStore


@click.group()
def store() -> None:
    """List or remove stored originals."""


@store.command()
@with_runtime("store")
def ls(runtime: Runtime) -> None:
    """List originals, the most recently used first."""
    disk = _on_disk(runtime)
    entries = disk.entries()
    for entry in entries:
        used = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry["used_at"]))
        click.echo(f"{entry['token']}  {entry['size']:>13,} bytes  last used {used}")
    used_mib = sum(entry["disk_size"] for entry in entries) / 2**20
    click.echo(f"{len(entries)} stored, {used_mib:.1f} of {disk.max_bytes / 2**20:g} MiB, in {disk.path}")


@store.command()
@with_runtime("store")
def purge(runtime: Runtime) -> None:
    """Remove every original, and the hashes of what agents were shown. Tokens expire; statistics stay."""
    disk = _on_disk(runtime)
    DiskMemories(disk.path).prune(most_kept=0)
    click.echo(f"{disk.purge()} removed")


def _on_disk(runtime: Runtime) -> SqliteStore:
    if not isinstance(disk := runtime.store, SqliteStore):
        raise click.ClickException("A memory store lives only inside its own process. Name a file with --store.")
    return disk
