"""A published text, ready to be shown.

Only keys of known shapes are masked. A password on a page is an example, and no exact read could bring it back.
"""

from dataclasses import dataclass, replace

from tinyjuice.compressors.html import PAGE_START
from tinyjuice.secrets import mask_known_keys
from tinyjuice.text.wording import join_lines


@dataclass(frozen=True, slots=True)
class Document:
    kind: str
    text: str
    secrets_masked: int
    fragment: str
    whole: str = ""
    """Every region of a page, when `text` leaves some out."""
    anchor_lines: tuple[int, int] | None = None
    note: str = ""


def is_page(text: str) -> bool:
    """For text whose type nobody stated."""
    return bool(PAGE_START.match(text))


def text_document(kind: str, text: str, fragment: str, note: str = "") -> Document:
    masked = mask_known_keys(text)
    return Document(kind, masked.text, masked.count, fragment, note=note)


def html_document(html: str, url: str, fragment: str, note: str, convert_base64_images: bool) -> Document:
    from tinyjuice.compressors.html.extract import extract  # loads two native libraries

    page = extract(html, url=url, fragment=fragment, convert_base64_images=convert_base64_images, with_whole=True)
    document = text_document("html", page.markdown, fragment, join_lines(note, page.warning))
    return replace(document, whole=mask_known_keys(page.whole).text, anchor_lines=page.anchor_lines)
