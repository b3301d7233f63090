"""HTML: its main content as Markdown, and of a long page the best sections or the two ends."""

import re
from dataclasses import replace

from tinyjuice.compressors.html.page import select_page
from tinyjuice.compressors.transforms import Compressor, Extraction, Offload, Request, no_bloat
from tinyjuice.text.headings import MarkdownHeadings
from tinyjuice.views.selection import Selection

_SAMPLE_CHARS = 4000
_PROLOGUE = r"(?>[\s\ufeff]++|<\?xml[^>]*+>|<!--(?s:.*?)-->)*+"  # space, <?xml ...?> and comments
PAGE_START = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_FRAGMENT = re.compile(_PROLOGUE + r"<(?:article|main|section|div|table|ul|h[1-6]|p)[\s>]")
_TEXT_TAG_END = re.compile(r"</(?:p|li|td|a|h[1-6])>")
_MIN_FRAGMENT_TAGS = 4
# Templates and components are source code, whose markup is the point.
_TEMPLATE = re.compile(
    r"""\{% | \{\{[ #.] | <\?php | <\?= | <%            # {% if %}, {{ name }}, <?php, <%= name %>
    | \s(?:className|v-if|v-for|th:text|\*ngIf)=        # a framework's attribute: v-if="open"
    | <[a-z]+[ ]\w+=\{                                  # JSX: <a href={url}>
    """,
    re.VERBOSE,
)
_QUOTED_CODE = re.compile(r"<(?:pre|code|script)\b", re.IGNORECASE)
_DOCUMENT_END = re.compile(r"</html\s*>", re.IGNORECASE)
_STRAY_MARKUP = re.compile(r"\s*+<(?:!--|script|style|link|div|iframe|img|/)", re.IGNORECASE)
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_MAX_TRAILER_CHARS = 2000  # more than this after the page makes it a log that quotes one


def detect(request: Request) -> bool:
    sample = request.text[:_SAMPLE_CHARS]
    is_document = bool(PAGE_START.match(sample))
    if not is_document and not (_FRAGMENT.match(sample) and len(_TEXT_TAG_END.findall(sample)) >= _MIN_FRAGMENT_TAGS):
        return False
    if request.exit_code or _TEMPLATE.search(_QUOTED_CODE.split(sample, maxsplit=1)[0]):
        return False
    if request.path and not request.path.lower().endswith(_PAGE_SUFFIXES) and not is_document:
        return False
    markup, trailer = request.shared(_markup_and_trailer)
    return len(trailer) <= _MAX_TRAILER_CHARS and (is_document or markup.rstrip().endswith(">"))


def _markup_and_trailer(request: Request) -> tuple[str, str]:
    """What a command printed after the page, stderr included, is no part of it."""
    stop = len(request.text) if request.stderr_start is None else request.stderr_start
    last_tag = request.text.rfind(">", 0, stop) + 1
    ends = [match.end() for match in _DOCUMENT_END.finditer(request.text, 0, stop)]
    if ends:
        stop = last_tag if _STRAY_MARKUP.match(request.text, ends[-1]) else ends[-1]
    return request.text[:stop], request.text[stop:].strip()


def _extract(request: Request) -> str:
    from tinyjuice.compressors.html.extract import extract  # loads two native libraries

    markup, trailer = request.shared(_markup_and_trailer)
    url = request.arguments.get("url")
    page = extract(markup, url=url if isinstance(url, str) else "")
    return "\n\n".join(filter(None, [page.markdown.rstrip(), page.warning, trailer])) + "\n"


def _select(request: Request) -> Selection:
    # Pages run from under two characters a token to over four, and the heading list has a share of the view.
    sample = request.text[: request.budget.chars]
    chars = request.budget.limit * len(sample) // max(request.budget.measure(sample), 1)
    return replace(select_page(request.source, chars, query=request.query), headings=MarkdownHeadings(request.source))


COMPRESSOR = Compressor("html", detect, Offload("page", no_bloat, _select), extraction=Extraction("markdown", _extract))
