"""search_read: glob, grep, rank and read in one call."""

from contextlib import suppress

from tinyjuice import InputError
from tinyjuice.search import Found, Request, globs_in, is_only_a_glob, list_files, listing_of, parts_of, search_files
from tinyjuice.text import counted, join_lines, well_formed
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.search.areas import Tree
from tinyjuice_mcp.search.corpus import TreeCorpus
from tinyjuice_mcp.search.gaps import find_textless, gap_notes
from tinyjuice_mcp.search.reading import start_of
from tinyjuice_mcp.search.walking import walk
from tinyjuice_mcp.system.decoding import is_binary
from tinyjuice_mcp.system.formats import is_pdf
from tinyjuice_mcp.system.parser import expect_parsing, parse_in_worker
from tinyjuice_mcp.tools import specs
from tinyjuice_mcp.tools.listings import reply_with

_MAX_QUERY_CHARS = 100_000
_ADVICE = {
    "auto": "Try other words.",
    "literal": 'Case counts here; match="auto" is looser.',
    "regex": 'Case counts here; match="auto" is looser.',
    "references": 'Case counts here, and comments and strings do not; match="auto" is looser.',
}


def run(arguments: specs.SearchRead, context: Context) -> Reply:
    text = _checked(arguments.query)
    start = context.workspace.resolve(arguments.path) if arguments.path else None
    head = (start and start_of(start)) or b""
    if is_pdf(head, is_declared=False):
        raise InputError(f"{arguments.path} is a PDF. file_read with a query finds its passages.")
    if is_binary(head):
        raise InputError(f"{arguments.path} is a binary file, so it has no text to search.")
    expect_parsing()
    tree = walk(context, start, arguments.include, arguments.exclude)
    request, corpus = _request(text, arguments, context), TreeCorpus(tree)
    if request.match == "auto" and (globs := globs_in(text)):
        named = set[str]()
        with suppress(InputError):  # ripgrep refuses it, so it is no glob
            named = tree.files.keys() & walk(context, start, globs, arguments.exclude).files.keys()
        if named or is_only_a_glob(text):
            return _reply(list_files(corpus, named, request), tree, request, context, _no_files(tree))
    found = search_files(corpus, request, parse_in_worker)
    find_textless(tree, is_miss=found.is_miss, is_regex=request.match == "regex", is_ascii=text.isascii())
    return _reply(found, tree, request, context, _no_matches(len(tree.files), arguments))


def _request(text: str, arguments: specs.SearchRead, context: Context) -> Request:
    given, budgets = arguments.model_fields_set, context.settings.budgets
    # Definitions that are asked for by name will be read next if they are cut.
    is_by_name = arguments.show == "definitions" and arguments.match == "auto" and parts_of(text)
    return Request(
        text,
        arguments.match,
        arguments.show or ("snippets" if arguments.match == "auto" else "lines"),
        arguments.max_tokens or (budgets.wide_view if is_by_name else budgets.view),
        arguments.max_files if "max_files" in given else None,
        arguments.max_snippets if "max_snippets" in given else None,
    )


def _reply(found: Found, tree: Tree, request: Request, context: Context, nothing: str) -> Reply:
    found.notes += gap_notes(tree, request.max_tokens, with_routine=found.is_miss)
    if not found.files:
        return Reply(join_lines(nothing, *found.notes))
    return reply_with(listing_of(found, request), request.max_tokens, context, kind="search")


def _checked(query: str) -> str:
    if not query.strip():
        raise InputError("query is empty. Give an identifier, an error message or a question; file_read maps a folder.")
    if "\0" in query or len(query) > _MAX_QUERY_CHARS:
        raise InputError(f"query must be text without NUL characters, and at most {_MAX_QUERY_CHARS:,} characters.")
    return well_formed(query)


def _no_matches(searched: int, arguments: specs.SearchRead) -> str:
    if not searched and (arguments.include or arguments.exclude):
        return 'No matches: include and exclude left no file to search. Globs look like "*.py" or "src/**".'
    return f"No matches in {counted(searched, 'file')}. {_ADVICE[arguments.match]}"


def _no_files(tree: Tree) -> str:
    return f'No matches: that glob names none of {counted(len(tree.files), "file")}. For text, use match="literal".'
