"""Whether text is prose. In doubt it is not: the log compressor is the safer home for anything that a program wrote."""

import re
from itertools import pairwise

from tinyjuice.code.declarations import COMMON_KEYWORDS
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.failures import ERROR_LABELS, MILD_LEVELS, SEVERE_LEVELS, any_of

_WINDOW_CHARS = 3000
_WINDOWS = 5
_DOCUMENT_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc")
_MIN_PROSE_SHARE = 0.6  # of the characters outside fences; the rest is headings, lists and tables
_MAX_MACHINE_SHARE = 0.04  # of the lines outside fences
_MAX_PATH_SHARE = 0.4
_STATUS_LINE_CHARS = 240
_MIN_LETTER_SHARE = 0.8
_MIN_WORDS = 6
_MAX_SENTENCE_CHARS = 400  # on average

_SEVERE = any_of(*(level for level in SEVERE_LEVELS if level != "CRITICAL"))  # writers open lines with that one too
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_PATH = re.compile(r"(?:^|\s)[\w./\\-]{0,200}\w\.[a-z]{1,4}\b(?!\.)")
_NOT_LETTER = re.compile(r"[^\w ,.'’，。、\u0900-\u0dff]|[\d_]")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_SENTENCE_END = re.compile(r"[^\s.][.!?](?:\s|$)|[。！？।]")
_MACHINE_LINE = re.compile(
    r"\s*+(?:\W{0,2}\d{1,4}[-/:.]\d\d[-/:.]\d|\w{3} +\d+ \d\d:\d\d|\[[\w .:/-]{1,40}\][ :]"  # stamps and [levels]
    rf"|{any_of(*MILD_LEVELS, _SEVERE, 'PASS', 'FAIL')}|(?i:warning|error|note|hint|npm \w+)[:!]"
    r"|[\w./\\-]{1,200}+(?::\d+[:-]|\(\d+(?:,\d+)?\) ?:|: (?:error|warning|fatal))"  # a.c:3:, a.ts(3,7):, ld: error
    r"|commit [0-9a-f]{40}|\d++[:\t-]"  # git's log, and numbered lines
    r"|(?:- )?[a-z_-]{1,30}:(?: \S{1,30}| \".*)?\s*$"  # keys of a config file
    rf"|//|/\*|\*/|#[!a-z]|--\s|;;|(?:{COMMON_KEYWORDS}) \w+ ?[(:{{<]|[\w.]{{1,80}} = )"  # source
)
_SOURCE_FILE = re.compile(r"""^[ \t]*+(?:r?\"\"\"|'''|/\*|//[/! ]|#!/|<\?php|=head1 |package [\w.:]+;)""")
_FAILURE = re.compile(
    r"\n(?:Traceback \(most|thread '[^\n]{0,200}panicked|FAILED "
    rf"|{any_of(*ERROR_LABELS)}(?:\[\w+\])?: |{_SEVERE}\b"  # error[E0308]: , FATAL
    r"|[\w.]{0,80}(?:Error|Exception): )"  # java.io.IOException:
)
_FENCED = re.compile(r"^[ \t]*+```.*?^[ \t]*+```", re.MULTILINE | re.DOTALL)


def is_prose(request: Request) -> bool:
    if request.exit_code or request.stderr_start is not None or (request.rule and request.rule.kind != "prose"):
        return False
    name = request.path.lower().replace("\\", "/").rpartition("/")[2]
    text = request.text
    if name.endswith(_DOCUMENT_SUFFIXES) and not request.command:
        return True
    if ("." in name and not name.endswith(".txt")) or "\x1b[" in text[:_WINDOW_CHARS]:
        return False
    if not _reads_as_prose(_sample(text[: _WINDOW_CHARS * 2]), _MIN_PROSE_SHARE / 2):
        return False
    unfenced = _FENCED.sub("", text) if "```" in text else text
    return _reads_as_prose(_sample(unfenced), _MIN_PROSE_SHARE) and not _FAILURE.search("\n" + unfenced)


def _sample(text: str) -> list[str]:
    if len(text) > _WINDOWS * _WINDOW_CHARS:
        starts = ((len(text) - _WINDOW_CHARS) * index // (_WINDOWS - 1) for index in range(_WINDOWS))
        windows = [text[start : start + _WINDOW_CHARS] for start in starts]
    else:
        windows = [_FENCED.sub("", text).partition("```")[0]]
    return [line for window in windows for line in _LINK_TARGET.sub("]", window).split("\n") if line.strip()]


def _reads_as_prose(lines: list[str], min_share: float) -> bool:
    machine = sum(bool(_MACHINE_LINE.match(line)) or line.rstrip().endswith(("{", "}", ");")) for line in lines)
    if not lines or machine > len(lines) * _MAX_MACHINE_SHARE or any(map(_SOURCE_FILE.match, lines)):
        return False
    # A heading stands alone; lines of "#" in a row are a comment.
    comments = sum(first[:2] == second[:2] == "# " for first, second in pairwise(lines))
    sentences = "\n".join(line.strip() for line in lines if _is_sentence_like(line.strip()))
    # A program says the same thing of one file after another; a writer seldom names a path on every line.
    paths = sum(bool(_PATH.search(line)) for line in lines if len(line) <= _STATUS_LINE_CHARS)
    return (
        paths <= len(lines) * _MAX_PATH_SHARE
        and comments <= len(lines) * _MAX_MACHINE_SHARE
        and len(sentences) >= sum(len(line.strip()) for line in lines) * min_share
        and len(_SENTENCE_END.findall(sentences)) * _MAX_SENTENCE_CHARS >= len(sentences)
    )


def _is_sentence_like(line: str) -> bool:
    has_words = line.count(" ") >= _MIN_WORDS - 1 or bool(_UNSPACED.search(line))
    return has_words and len(_NOT_LETTER.findall(line)) <= len(line) * (1 - _MIN_LETTER_SHARE)
