"""The way in to a search, which chooses how the query is matched."""

from tinyjuice.code.definitions import Parser
from tinyjuice.search import auto, exact
from tinyjuice.search.corpus import Corpus
from tinyjuice.search.enclosing import Outliner
from tinyjuice.search.listing import Results
from tinyjuice.search.query import parse_query
from tinyjuice.search.snippets import Limits


def search_files(corpus: Corpus, text: str, match: str, limits: Limits, parser: Parser) -> Results:
    """An "auto" query that has no words, such as "=>", is taken literally."""
    if match == "auto" and (query := parse_query(text)).terms:
        return auto.search(corpus, query, limits, Outliner(parser))
    return exact.search(corpus, text, limits, Outliner(parser), is_regex=match == "regex")
