"""`match="references"`: where code defines, calls, imports or extends a name."""

import re
from collections import Counter
from collections.abc import Iterator

from tinyjuice.code.model import Reference
from tinyjuice.errors import InputError
from tinyjuice.search.corpus import Corpus, Matches, source_language
from tinyjuice.search.exact import ranked_matches
from tinyjuice.search.listed import Found
from tinyjuice.search.outlines import Outliner
from tinyjuice.search.query import symbol_in
from tinyjuice.search.request import Request
from tinyjuice.search.showing import MatchedFile, list_matches, named_files
from tinyjuice.text.source import Source
from tinyjuice.text.wording import counted

# What each role is worth when not all fit, and what the first line calls it.
_ROLES = {
    "definition": (3.0, "definition"),
    "extends": (2.0, "subtype"),
    "call": (1.0, "call"),
    "use": (0.8, "other use"),
    "import": (0.5, "import"),
}
_MAX_ALIASES = 3
_UNPARSED = "as words"


def search_references(corpus: Corpus, request: Request, outliner: Outliner) -> Found:
    name = symbol_in(request.text)
    if not name:
        raise InputError('match="references" takes one name, such as send or Client.send. For text, use "literal".')
    counts, locate = corpus.find(name.removeprefix("$").rstrip("?!") or name, is_regex=False)
    in_code = {path: count for path, count in counts.items() if source_language(path)}
    roles, aliases = Counter[str](), set[str]()

    def referring() -> Iterator[MatchedFile]:
        for each in ranked_matches(corpus, request, in_code, locate):
            if each.matches is None or corpus.expired():
                yield MatchedFile(each.path, each.count, remark=_UNPARSED)
                continue
            references, is_parsed = outliner.references(each.path, each.matches.source, name)
            roles.update(reference.role for reference in references)
            aliases.update(_exported_as(name, each.matches.source, references))
            if references:
                yield _matched(each, each.matches.source, references, "" if is_parsed else _UNPARSED)

    files = list_matches(referring(), request, outliner)
    totals = ", ".join(counted(roles[role], noun) for role, (_, noun) in _ROLES.items() if roles[role])
    label = f"{totals or 'mentions'} in {counted(len(files), 'file')}; by name, not by type"
    notes = []
    if aliases:
        notes.append(f"[also exported as {', '.join(sorted(aliases)[:_MAX_ALIASES])}: search for that too]")
    if unparsed := sum(1 for file in files if file.remark):
        notes.append(f"[{counted(unparsed, 'file')} not parsed, so comments and strings count there too]")
    if others := len(counts) - len(in_code):
        notes.append(f'[the text is also in {counted(others, "file")} of other kinds, which match="literal" shows]')
    return Found(files, named_files(files, request), label, notes, is_miss=not files)


def _exported_as(name: str, source: Source, references: list[Reference]) -> list[str]:
    """As in `export { _void as void }`. Other files then use a name that this search does not look for."""
    renaming = re.compile(rf"(?<![\w$]){re.escape(name)} as ([\w$]+)")
    lines = (source.lines[each.line] for each in references if each.role == "import")
    exports = (line for line in lines if not line.lstrip().startswith(("import ", "from ", "use ")))
    return [alias for line in exports for alias in renaming.findall(line) if alias not in (name, "default")]


def _matched(file: MatchedFile, source: Source, references: list[Reference], remark: str) -> MatchedFile:
    counts = Counter(reference.line for reference in references)
    columns = {reference.line: reference.column for reference in reversed(references)}
    best_last = sorted(references, key=lambda reference: _ROLES[reference.role][0])
    worths = {reference.line: _ROLES[reference.role][0] for reference in best_last}
    return MatchedFile(file.path, len(references), Matches(source, counts, columns), worths, file.weight, remark)
