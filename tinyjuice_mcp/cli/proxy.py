"""tinyjuice proxy."""

import re

import click

from tinyjuice_mcp.cli.options import with_runtime
from tinyjuice_mcp.proxy import Upstream, run_proxy
from tinyjuice_mcp.proxy.child import Child
from tinyjuice_mcp.proxy.tools import ToolFilter
from tinyjuice_mcp.runtime import Runtime

_HEADER = re.compile(r"([\w-]+):([ -~]*)", re.ASCII)  # X-Team: web


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
@click.option("--url", help="A Streamable HTTP server to wrap, in place of COMMAND.")
@click.option("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Sent to --url. Repeatable.")
@click.option("--include", multiple=True, metavar="GLOB", help="Compact only these tools. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these tools as they are. Repeatable.")
@with_runtime("store", "profile")
def proxy(
    runtime: Runtime,
    command: tuple[str, ...],
    url: str | None,
    headers: tuple[str, ...],
    include: tuple[str, ...],
    exclude: tuple[str, ...],
) -> None:
    """Wrap another MCP server and compact its results: tinyjuice proxy -- COMMAND..."""
    if bool(command) == bool(url):
        raise click.UsageError("Give the server's command after --, or its --url, but not both.")
    if headers and not url:
        raise click.UsageError("--header needs --url.")
    run_proxy(runtime, _remote(url, headers) if url else Child(command), ToolFilter(include, exclude))


def _remote(url: str, headers: tuple[str, ...]) -> Upstream:
    from tinyjuice_mcp.proxy.remote import Remote  # the SDK takes a second to import, and stdio does without it

    matches = [_HEADER.fullmatch(header) for header in headers]
    if not all(matches):
        raise click.UsageError("--header takes 'Name: value', in ASCII on one line.")
    return Remote(url, {match[1]: match[2].strip() for match in matches if match})
