"""The four tools as commands, on the same code as the server."""

import sys
from typing import Any, get_args

import click

from tinyjuice import MemoryStore
from tinyjuice.limits import SEARCH_FILES, SEARCH_SNIPPETS
from tinyjuice.text import join_lines
from tinyjuice_mcp.cli.options import max_tokens_option, with_runtime, write
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.tools import specs
from tinyjuice_mcp.tools.dispatch import call_tool


def _choices(arguments: type[specs.Arguments], name: str) -> click.Choice[str]:
    return click.Choice(get_args(arguments.model_fields[name].annotation))


@click.command()
@click.argument("path", nargs=-1, required=True)
@click.option(
    "--mode",
    type=_choices(specs.FileRead, "mode"),
    help="Exact text (full, the default), named symbols, or an outline.",
)
@click.option("--symbol", "symbols", multiple=True, help="A definition to show whole. Repeatable.")
@click.option("--lines", help='Ranges such as "10-40,90-120".')
@click.option("--query", help="Show what matches in full.")
@click.option("--numbered", is_flag=True, help="Number the lines of exact text.")
@max_tokens_option
@with_runtime("root", "store")
def read(runtime: Runtime, path: tuple[str, ...], **arguments: Any) -> None:
    """Read files, PDFs or outlines, or map folders. A PATH may end in :10-40, #Class.method or #page=3."""
    _call(runtime, specs.FILE_READ, arguments | ({"path": path[0]} if len(path) == 1 else {"paths": path}))


@click.command()
@click.argument("query")
@click.argument("path", required=False)
@click.option("--include", multiple=True, metavar="GLOB", help="Search only these files. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these files out. Repeatable.")
@click.option("--match", type=_choices(specs.SearchRead, "match"), help="How to read QUERY. Default: auto.")
@click.option(
    "--show", type=click.Choice(get_args(specs.Show)), help="Default: snippets for auto, and otherwise lines."
)
@click.option("--max-files", type=int, help=f"Files to show. Default: {SEARCH_FILES} if ranked, and all with hits.")
@click.option("--max-snippets", type=int, help=f"In each file. Default: {SEARCH_SNIPPETS} snippets, or all lines.")
@max_tokens_option
@with_runtime("root", "store")
def search(runtime: Runtime, **arguments: Any) -> None:
    """Find code: definitions, hits, references or files."""
    _call(runtime, specs.SEARCH_READ, arguments)


@click.command()
@click.argument("urls", nargs=-1, required=True)
@click.option("--query", help="Show a long page's best sections.")
@click.option("--char-limit", type=int, help="The most characters to show of each page.")
@with_runtime("store", "allow_host")
def fetch(runtime: Runtime, urls: tuple[str, ...], **arguments: Any) -> None:
    """Fetch pages as Markdown."""
    _call(runtime, specs.WEB_FETCH, arguments | ({"url": urls[0]} if len(urls) == 1 else {"urls": urls}))


@click.command()
@click.argument("token")
@click.option("--lines", help='Ranges such as "120-180".')
@click.option("--bytes", help='Ranges such as "1-4000".')
@click.option("--pattern", help="A regular expression.")
@click.option("--query", help="Words to find the best passages for.")
@max_tokens_option
@with_runtime("store")
def retrieve(runtime: Runtime, **arguments: Any) -> None:
    """Get back what a view left out."""
    _call(runtime, specs.RETRIEVE, arguments)


def _call(runtime: Runtime, spec: specs.Spec, arguments: dict[str, Any]) -> None:
    reply = call_tool(runtime, runtime.context(), spec.name, arguments)
    if reply.is_error:
        raise click.ClickException(reply.text)
    # A pipe gets the exact text; at a terminal, the prompt should not land on its last line.
    text = reply.text.removesuffix("\n") + "\n" if sys.stdout.isatty() else reply.text
    write(text)
    note = join_lines(reply.note, "[only an MCP client is sent the image itself]" if reply.images else "")
    # The file or page is still where it was, so the view is worth more than a refusal.
    if isinstance(runtime.store, MemoryStore) and any(report.has_token for report in reply.reports):
        note = join_lines(note, "[a store in memory ends with this command, and its tokens with it]")
    if note:
        click.echo(("" if text.endswith("\n") else "\n") + note, err=True)
