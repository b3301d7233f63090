"""An API answers a write with the whole object that was sent. Only what it is now called, and where it is, are news."""

import re

from tinyjuice.compressors.asides import aside_spans
from tinyjuice.compressors.json.document import Container, Reader, read_document, split_member
from tinyjuice.compressors.transforms import Request
from tinyjuice.shell.launchers import Argv
from tinyjuice.text.json_text import compact
from tinyjuice.views.selection import Selection, Span

_SENT_CHARS = 20  # a shorter value may be a filter, which the answer to a read repeats too
_NEWS = re.compile(r"id|number|key|sha|state|status|ok|success|(?:html_|web_)?url|permalink|message|errors?|warnings?")
_METHOD = re.compile(r"(?:-X|--method=|--request=)?(GET|POST|PUT|PATCH)")  # -X POST, -XPOST
_POSTING_CLIENTS = (("gh", "api"), ("glab", "api"))
_RECORDS = re.compile(r'\[\s*[{"]')
_MOST_KEYS = 200


def read_receipts(request: Request) -> list[Span] | None:
    """What is news in each answer. None unless each holds a value that the command line gave as `field=value`."""
    fields = (word.partition("=")[2] for argv in request.chain.parts for word in argv)
    sent = tuple(compact(value) for value in fields if len(value) >= _SENT_CHARS)
    if not all(map(_is_write, request.chain.parts)):
        return None
    if not sent or not request.is_sized_by_content or request.exit_code or request.query:
        return None
    document = request.parsed(read_document)
    text, root = document.text, document.root
    if root.opener == "[" or (not root.opener and not all(text[start] == "{" for start in root.starts)):
        return None
    answers = [root] if root.opener else [Reader(text).child(root, start) for start in root.starts]
    news = [_news(text, answer, sent) for answer in answers]
    return [span for spans in news for span in spans] if all(news) else None


def select_receipts(request: Request) -> Selection:
    document = request.parsed(read_document)
    asides = aside_spans(request, (0, document.start), (document.stop, len(request.text)))
    spans = request.parsed(read_receipts) + asides
    return Selection(request.source, spans, inline_gaps=True, label="JSON that repeats what was sent")


def _is_write(argv: Argv) -> bool:
    """`gh api` posts whenever it is given a field, unless it is told otherwise."""
    methods = {found[1] for word in argv if (found := _METHOD.fullmatch(word))}
    return "GET" not in methods and "graphql" not in argv and (bool(methods) or argv[:2] in _POSTING_CLIENTS)


def _news(text: str, answer: Container, sent: tuple[str, ...]) -> list[Span]:
    members = [split_member(text, answer, index) for index in range(min(len(answer.starts), _MOST_KEYS))]
    if not any(text.startswith(sent, start) for _, start, _ in members):
        return []
    if any(_RECORDS.match(text, start) for _, start, _ in members):  # the results of a search that was posted
        return []
    # The first and the last member reach over the brackets, which would otherwise get a marker each.
    bounds = [text.rindex("{", 0, answer.starts[0]), *answer.starts[1:], answer.close + 1]
    return [
        Span(bounds[index], bounds[index + 1], text=f"{key}: {text[start:stop].rstrip().removesuffix(',')}")
        for index, (key, start, stop) in enumerate(members)
        if _NEWS.fullmatch(str(key))
    ]
