"""What a query asks for: a symbol's definition, or the code that some words describe."""

import re
import unicodedata
from dataclasses import dataclass

from tinyjuice.code.declarations import COMMON_KEYWORDS
from tinyjuice.text.ranking import STOP_WORDS, query_terms, term_prefix, word_terms, words

_MAX_TERMS = 32
_MAX_PHRASE_CHARS = 200
_MAX_TERM_CHARS = 100
_PHRASE_WORDS = 4  # fewer in a row are often chance
_MAX_PHRASES = 12
_SYMBOL = re.compile(
    rf"""(?:(?:{COMMON_KEYWORDS})\ +)?[.:@\#]?      # "def ", or a sigil as in @name
    (?P<owners>(?:[\w$]+(?:\.|::|\#|->|\\|:))*)     # http.Client. or Vec::
    (?P<name>[^\W\d][\w$]*|\$\w+)                   # send or $scope
    (?P<mark>[?!]?)(?:\(\)?)?                       # empty? or send()""",
    re.VERBOSE,
)
CODE_LIKE = re.compile(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]")  # max_size, maxSize, HTTPServer
_REGEX_CLASS = re.compile(r"\\[bdswBDSW](?![a-z]{2})")  # \b, but not in App\Services
_AS_WRITTEN = re.compile(
    r"""`(?P<ticked>[^`\n]{1,80})`                              # `ok`
    | (?<!\w)"(?P<quoted>[^"\n]{1,80})"                         # "not found"
    | (?<!\w)'(?P<single>[^'\n]{1,80})'(?!\w)                   # 'id', but not in don't
    | (?<![\w-])(?P<capitals>[A-Z]{2,})(?![\w-])                # POST
    | (?<!\S)(?P<operator>[-+*/%&|^~<>=!?:.@]{2,3}|[%^~])(?=[\s,]|$)  # // or ??=
    """,
    re.VERBOSE,
)
_PUNCTUATION = ("--", "---", "...", "..", "->")  # in a sentence these are no operators, unless they are quoted
_MAX_AS_WRITTEN = 6
_FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z]\w{0,9}|[\w.-]+(?:/[\w.-]+)+")  # app.py, src/app

# How programmers shorten words that people spell out in questions.
_SHORT_FORMS = """address:addr application:app argument:arg attribute:attr authentication:auth authorization:auth
    buffer:buf calculate:calc certificate:cert command:cmd configuration:config connection:conn context:ctx
    database:db directory:dir document:doc environment:env error:err expression:expr function:func
    implementation:impl information:info initialize:init length:len library:lib message:msg object:obj
    package:pkg parameter:param reference:ref repository:repo request:req response:resp sequence:seq
    specification:spec statement:stmt statistics:stats synchronize:sync asynchronous:async temporary:tmp
    transaction:tx utility:util variable:var"""
_ABBREVIATIONS = {word_terms(word)[0]: short for word, short in (pair.split(":") for pair in _SHORT_FORMS.split())}
# People say these about any code, whatever its subject.
_FILLER_WORDS = """add after allow another based before between code fix function handle happens implement
    implementation improve like logic make manage other remove such support system through update use whose work"""
_FILLERS = frozenset(query_terms(_FILLER_WORDS))


@dataclass(frozen=True, slots=True)
class Term:
    stem: str
    prefix: str
    """The lower-case text to look for."""
    is_identifier: bool = False
    """Several words written as one, which must be found whole."""
    abbreviation: str = ""
    is_filler: bool = False
    written: str = ""
    """If set, only this very text counts: an operator, or what the query has in quotes or capitals."""


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: tuple[Term, ...]
    symbol: str = ""
    """The name, when the query is nothing else."""
    qualifiers: tuple[str, ...] = ()
    """The classes or modules written before the symbol."""
    names: frozenset[str] = frozenset()
    """Words that may be the name of a definition, as written."""
    file_names: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    """Runs of its words in lower case, which say more when found whole than their terms do."""


def parse_query(text: str) -> Query:
    text = _unquoted(text)
    symbol = _match_symbol(text)
    if not symbol or not (text.isascii() or "_" in text):
        return parse_words(text)
    name = symbol["name"]
    stems = word_terms(name)
    term = _term(stems[0]) if name.isalpha() and len(stems) == 1 else Term(name.lower(), name.lower(), True)
    qualifiers = tuple(words(symbol["owners"]))
    phrases = ((symbol["owners"] + name).lower(),) if qualifiers else ()
    return Query(text, (term,), name, qualifiers, frozenset([name]), _file_names(text), phrases)


def symbol_in(text: str) -> str:
    """The last name of `Client.send`, `send()` or `empty?`, or "" if the text is anything more."""
    symbol = _match_symbol(_unquoted(text))
    return symbol["name"] + symbol["mark"] if symbol else ""


def parse_words(text: str) -> Query:
    plain = _REGEX_CLASS.sub(" ", text)
    written = words(plain)
    identifiers = {word.lower() for word in written if len(word_terms(word)) > 1}
    stems = [stem for stem in query_terms(plain) if len(stem) <= _MAX_TERM_CHARS][:_MAX_TERMS]
    terms = tuple(Term(stem, stem, True) if stem in identifiers and stem.isascii() else _term(stem) for stem in stems)
    terms += _written_terms(text) if terms else ()
    # A capital marks a name, except on a sentence's first word.
    names = {word for word in written[1:] if word[0].isupper() and word.lower() not in STOP_WORDS}
    names.update(word for word in written if CODE_LIKE.search(word))
    phrases = tuple(phrase for phrase in _phrases(text) if phrase not in stems) if len(terms) > 1 else ()
    return Query(text, terms, names=frozenset(names), file_names=_file_names(text), phrases=phrases)


def _unquoted(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().strip("`\"'") or text)


def _match_symbol(text: str) -> re.Match[str] | None:
    return _SYMBOL.fullmatch(text) if len(text) <= _MAX_PHRASE_CHARS else None


def _written_terms(text: str) -> tuple[Term, ...]:
    """Stemming, case folding and stop words would lose the difference between POST and post, or all of `//`."""
    pieces = []
    for found in _AS_WRITTEN.finditer(text):
        piece = found[found.lastgroup or 0]
        is_shouted = found["capitals"] and text.isupper()
        is_counted = piece.isidentifier() and not piece.isupper() and piece.lower() not in STOP_WORDS  # as a word
        if piece.strip() and not is_shouted and not is_counted and found["operator"] not in _PUNCTUATION:
            pieces.append(piece)
    distinct = list(dict.fromkeys(pieces))[:_MAX_AS_WRITTEN]
    return tuple(Term(piece.lower(), piece.lower(), written=piece) for piece in distinct)


def _phrases(text: str) -> list[str]:
    """A pasted message has a prefix and filled-in values that its source lacks, so it is looked for in short runs."""
    line = text.strip().splitlines()[0].strip().lower()[:_MAX_PHRASE_CHARS]
    found = list(re.finditer(r"\w+", line))
    if len(found) <= _PHRASE_WORDS:
        return [line] if found else []
    runs = zip(found, found[_PHRASE_WORDS - 1 :], strict=False)
    phrases = (line[first.start() : last.end()] for first, last in runs if first[0] not in STOP_WORDS)
    return list(dict.fromkeys(phrases))[:_MAX_PHRASES]


def _term(stem: str) -> Term:
    # Only English is stemmed; elsewhere, most endings are a letter or two.
    prefix = term_prefix(stem) if stem.isascii() else stem[: max(len(stem) - 2, 5)]
    return Term(stem, prefix, abbreviation=_ABBREVIATIONS.get(stem, ""), is_filler=stem in _FILLERS)


def _file_names(text: str) -> tuple[str, ...]:
    pieces = (piece.strip("`\"'(),;").partition(":")[0] for piece in text.replace("\\", "/").lower().split())
    short = (piece for piece in pieces if len(piece) <= _MAX_PHRASE_CHARS)
    return tuple(piece.removeprefix("./") for piece in short if _FILE_NAME.fullmatch(piece))[:_MAX_TERMS]
