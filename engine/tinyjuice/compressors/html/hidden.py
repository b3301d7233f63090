"""The parts of a page that a browser would not show."""

from selectolax.lexbor import LexborNode

from tinyjuice.compressors.html.nodes import text_size

_HIDDEN = (
    '[hidden], [style*="display:none" i], [style*="display: none" i], '
    '[style*="visibility:hidden" i], [style*="visibility: hidden" i]'
)
_CONTENT = "pre, h1, article, main, [role=tabpanel]"
_CONTENT_SHARE = 0.5  # a part with this much of the prose is the page, behind a loading shell


def reveal(body: LexborNode) -> list[LexborNode]:
    """Unhide everything, and return the hidden parts that are not content: neither a tab, code, nor the article."""
    parts = body.css(_HIDDEN)
    prose = _prose_size(body) if parts else 0
    for part in parts:
        for name in ("hidden", "style"):
            if name in part.attrs:
                del part.attrs[name]
    return [part for part in parts if not part.css_first(_CONTENT) and _prose_size(part) <= prose * _CONTENT_SHARE]


def _prose_size(node: LexborNode) -> int:
    return max(text_size(node) - sum(map(text_size, node.css("a[href]"))), 0)
