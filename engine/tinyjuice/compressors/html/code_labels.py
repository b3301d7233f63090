"""What stands around a block of code: the name of its language, its buttons, and its column of line numbers."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from tinyjuice.code.languages import LANGUAGES
from tinyjuice.compressors.html import anchors
from tinyjuice.compressors.html.code_lines import counts_up, is_marked_gutter
from tinyjuice.compressors.html.nodes import lineage, text_size

MAX_LABEL_CHARS = 120  # of all that is around a block; more than this is the page's own text

_DEPTH = 4  # highlighters put a few wrappers around the block
_MAX_PARTS = 12  # of one wrapper
_PREFIXES = ("language-|lang-|brush: ?", "highlight-(?:source-)?")  # in order of trust
_LANGUAGE_CLASSES = [re.compile(rf"(?:^|\s)(?:{prefix})([\w+#]{{1,20}})") for prefix in _PREFIXES]  # lang-c++
_LANGUAGE_NAME = re.compile(r"[\w+#-]{1,20}")
_FILE_NAME = re.compile(r"[./]\w")
_NO_LANGUAGE = frozenset(
    {"", "default", "none", "text", "txt", "plain", "plaintext", "auto", "undefined", "en"}
    | {"code", "line", "height", "wrap", "wrapper", "container"}  # highlight-wrapper
)
_KNOWN_LANGUAGES = frozenset(
    {language.name for language in LANGUAGES}
    | {name[1:] for language in LANGUAGES for name in language.files.split() if name.startswith(".")}
    | {"shell", "console", "powershell", "c++", "c#", "html", "http", "diff", "graphql", "text", "plaintext"}
)
_CONTROL = re.compile(
    r"(?:click to )?copy(?: code(?: block)?)?(?: to clipboard)?"  # Copy code
    r"|copied(?: to clipboard)?!?"  # Copied!
    r"|select all|view raw|(?:toggle )?(?:word |line )?wrap|terminal window"
)
_PROSE_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "p", "li", "dt", "dd", "td", "th", "summary", "code"})


def take_language(block: LexborNode, code: str) -> str:
    """The block's language, once the labels and numbers around it are removed."""
    labels = []
    for part, is_before in _surroundings(block, code):
        if _is_gutter(part, code, is_before=is_before) or _is_copy(part, code):
            part.decompose(recursive=False)
            continue
        for piece in [each for each in part.traverse(include_text=True) if each.is_text_node]:
            text = anchors.unmarked(piece.text_content or "").strip().lower()
            is_prose = any(node.tag in _PROSE_TAGS for node in _up_to(piece, part))
            if _CONTROL.fullmatch(text) and (not is_prose or _is_clickable(piece)):
                piece.decompose(recursive=False)
            elif text and not is_prose:
                labels.append((text, piece))
    declared = _declared_language(block)
    names = [(text, piece) for text, piece in labels if text in _KNOWN_LANGUAGES or text == declared.lower()]
    # Beside any word but a file's name, it is one of a row of tabs, and may not be the one that is open.
    if len(names) != 1 or sum(not _FILE_NAME.search(text) for text, _ in labels) > 1:
        return declared
    name, label = names[0]
    label.decompose(recursive=False)
    return declared or ("" if name in _NO_LANGUAGE else name)


def _is_clickable(piece: LexborNode) -> bool:
    parent = piece.parent
    return parent is not None and (parent.tag == "button" or parent.attrs.get("href") == "#")


def _up_to(piece: LexborNode, part: LexborNode) -> list[LexborNode]:
    nodes = []
    for node in lineage(piece.parent):
        nodes.append(node)
        if node.mem_id == part.mem_id:
            break
    return nodes


def _surroundings(block: LexborNode, code: str) -> list[tuple[LexborNode, bool]]:
    """The other parts of the wrappers that hold only this block, and whether each comes before it."""
    found: list[tuple[LexborNode, bool]] = []
    size = 0
    for node in islice(lineage(block), _DEPTH):
        if node.parent is None or node.parent.tag not in ("div", "figure", "code", "span"):
            break
        children = list(islice(node.parent.iter(), _MAX_PARTS + 1))
        if len(children) > _MAX_PARTS:
            break
        place = [child.mem_id for child in children].index(node.mem_id)
        parts = [(each, at < place) for at, each in enumerate(children) if at != place and each.is_element_node]
        texts = [
            part for part, before in parts if not (_is_gutter(part, code, is_before=before) or _is_copy(part, code))
        ]
        size += sum(text_size(part) for part in texts)
        if size > MAX_LABEL_CHARS or any(part.css_first("pre") for part in texts):
            break
        found += parts
    return found


def _is_gutter(part: LexborNode, code: str, *, is_before: bool) -> bool:
    text = anchors.unmarked(part.text(separator=" "))
    if is_marked_gutter(part):
        return any(map(str.isdecimal, text)) and not any(map(str.isalpha, text))
    # What follows, or is itself a block, may be the code's output.
    numbers = text.split()
    has_each_line = len(numbers) == code.rstrip().count("\n") + 1 > 1
    return is_before and has_each_line and counts_up(numbers) and not part.css_first("pre")


def _is_copy(part: LexborNode, code: str) -> bool:
    """The source again, for a button to put on the clipboard."""
    return part.css_first("textarea") is not None and part.text().split() == anchors.unmarked(code).split()


def _declared_language(block: LexborNode) -> str:
    own = [node.attributes for node in (block.css_first("code"), block) if node]
    nearby = own + [node.attributes for node in islice(lineage(block.parent), _DEPTH)]
    names = [each.get(name) or "" for each in nearby for name in ("data-language", "data-lang")]
    for pattern in _LANGUAGE_CLASSES:
        names += [name for each in nearby for name in pattern.findall(each.get("class") or "")]
    words = (word for each in own for name in ("lang", "class") for word in (each.get(name) or "").split())
    names += [word for word in words if word in _KNOWN_LANGUAGES]  # class="sourceCode python"
    return next((name for name in names if name.lower() not in _NO_LANGUAGE and _LANGUAGE_NAME.fullmatch(name)), "")
