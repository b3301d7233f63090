"""An address on a page, as an agent is shown it."""

import re
from dataclasses import dataclass
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser

_MAX_BASE_CHARS = 2000  # it is repeated in every link
_TRACKING = re.compile(r"(?:utm_\w{1,20}|fbclid|gclid|msclkid|mc_cid|mc_eid|_ga|_gl)=")  # utm_source=feed


@dataclass(frozen=True, slots=True)
class Addresses:
    page: str
    """The page's own, without a fragment."""
    base: str
    origin: str

    def shown(self, target: str) -> str:
        """Where a link leads, from the root if its origin is the page's, or "" if it cannot be fetched."""
        target = target.strip()
        if target in ("", "#") or is_inline(target) or target.lower().startswith("javascript:"):
            return ""
        if target.startswith("#"):
            return target
        address = _without_tracking(_joined(self.base, target))
        if self.page and address.startswith(self.page + "#"):
            return address.removeprefix(self.page)
        path = address.removeprefix(self.origin)
        return path if path.startswith("/") and not path.startswith("//") else address


def addresses_of(tree: LexborHTMLParser, url: str) -> Addresses:
    declared = tree.css_first("base[href]")
    base = _joined(url, declared.attrs.get("href") or "") if declared else url
    origin = re.match(r"https?://[^/?#]+|", url)
    return Addresses(url.partition("#")[0], base if len(base) <= _MAX_BASE_CHARS else "", origin[0] if origin else "")


def is_inline(address: str) -> bool:
    return address[:5].lower() == "data:"


def _joined(base: str, target: str) -> str:
    try:
        return urljoin(urldefrag(base).url, target)
    except ValueError:  # such as "http://[broken"
        return target


def _without_tracking(address: str) -> str:
    if not _TRACKING.search(address):
        return address
    place, hash_sign, fragment = address.partition("#")
    path, _, query = place.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _TRACKING.match(pair))
    return path + (f"?{kept}" if kept else "") + hash_sign + fragment
