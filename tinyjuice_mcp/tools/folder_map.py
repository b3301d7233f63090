"""file_read on a folder: walk it, and reply with its map."""

from pathlib import Path

from tinyjuice import InputError
from tinyjuice.search import link_notes, map_files
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.search.corpus import TreeCorpus
from tinyjuice_mcp.search.gaps import gap_notes
from tinyjuice_mcp.search.walking import walk
from tinyjuice_mcp.system.parser import parse_in_worker
from tinyjuice_mcp.tools import specs
from tinyjuice_mcp.tools.listings import reply_with


def map_folder(path: Path, arguments: specs.FileRead, context: Context) -> Reply:
    name = context.workspace.display(path)
    if arguments.lines or arguments.symbols:
        raise InputError(f"{name} is a folder, and lines and symbols need a file. search_read finds a symbol's file.")
    tree = walk(context, path)
    max_tokens = arguments.max_tokens or context.settings.budgets.wide_view
    selection, map_notes = map_files(TreeCorpus(tree), name, arguments.query, parse_in_worker)
    notes = [*link_notes(tree.aliases, max_tokens // 2), *gap_notes(tree, max_tokens // 2, with_routine=True)]
    if not tree.files:
        return Reply("\n".join([f"{name} has no files to map.", *notes]))
    notes += map_notes
    if len(roots := context.workspace.roots) > 1 and path == roots[0]:
        notes.append(f"[other roots: {', '.join(map(context.workspace.display, roots[1:]))}]")
    return reply_with(selection, max_tokens, context, kind="folder_map", notes=notes)
