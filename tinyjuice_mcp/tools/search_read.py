"""search_read: glob, grep, rank and read in one call."""

from tinyjuice import InputError
from tinyjuice.search import Limits, search_files
from tinyjuice.text import counted, well_formed
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.search.corpus import TreeCorpus
from tinyjuice_mcp.search.gaps import find_textless, gap_notes
from tinyjuice_mcp.search.reading import start_of
from tinyjuice_mcp.search.walking import walk
from tinyjuice_mcp.system.decoding import is_binary
from tinyjuice_mcp.system.parser import expect_parsing, parse_in_worker
from tinyjuice_mcp.tools import specs
from tinyjuice_mcp.tools.listings import reply_with

_MAX_QUERY_CHARS = 100_000


def run(arguments: specs.SearchRead, context: Context) -> Reply:
    text = _checked(arguments.query)
    start = context.workspace.resolve(arguments.path) if arguments.path else None
    if start and is_binary(start_of(start) or b""):
        raise InputError(f"{arguments.path} is a binary file, so it has no text to search.")
    expect_parsing()
    tree = walk(context, start, arguments.include, arguments.exclude)
    limits = Limits(arguments.max_files, arguments.max_snippets, arguments.max_tokens or context.settings.budgets.view)
    listing, is_miss = search_files(TreeCorpus(tree), text, arguments.match, limits, parse_in_worker)
    find_textless(tree, is_miss=is_miss, is_regex=arguments.match == "regex", is_ascii=text.isascii())
    notes = gap_notes(tree, limits.tokens, with_routine=is_miss)
    if not listing.spans:
        return Reply("\n".join([_no_matches(len(tree.files), arguments), *notes]))
    return reply_with(listing, limits.tokens, context, kind="search", notes=notes)


def _checked(query: str) -> str:
    if not query.strip():
        raise InputError("query is empty. Give an identifier, an error message or a question; file_read maps a folder.")
    if "\0" in query or len(query) > _MAX_QUERY_CHARS:
        raise InputError(f"query must be text without NUL characters, and at most {_MAX_QUERY_CHARS:,} characters.")
    return well_formed(query)


def _no_matches(searched: int, arguments: specs.SearchRead) -> str:
    if not searched and (arguments.include or arguments.exclude):
        return 'No matches: include and exclude left no file to search. Globs look like "*.py" or "src/**".'
    advice = "Try other words." if arguments.match == "auto" else 'Case counts here; match="auto" is looser.'
    return f"No matches in {counted(searched, 'file')}. {advice}"
