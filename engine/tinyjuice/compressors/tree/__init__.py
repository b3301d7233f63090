"""Documents that nest: YAML, XML, a browser's snapshot of a page, and a package manager's tree of dependencies."""

from tinyjuice.compressors.plain import Plain
from tinyjuice.compressors.transforms import Compressor, Offload, Request, no_bloat, parses
from tinyjuice.compressors.tree.dependencies import looks_like_dependencies, read_dependencies
from tinyjuice.compressors.tree.markup import looks_like_xml, read_xml
from tinyjuice.compressors.tree.nodes import MAX_NODES, Tree
from tinyjuice.compressors.tree.outline import Outline
from tinyjuice.compressors.tree.snapshots import looks_like_snapshot, read_snapshot
from tinyjuice.compressors.tree.yaml import looks_like_yaml, read_yaml
from tinyjuice.views.selection import Selection

_READERS = (
    (looks_like_xml, read_xml),
    (looks_like_snapshot, read_snapshot),
    (looks_like_dependencies, read_dependencies),
    (looks_like_yaml, read_yaml),
)


def _read(request: Request) -> tuple[Plain, Tree] | None:
    read = next((read for looks_like, read in _READERS if looks_like(request)), None)
    if read is None or request.text.count("\n") > MAX_NODES:
        return None
    plain = Plain(request)
    tree = read(plain.text)
    return (plain, tree) if tree else None


def _select(request: Request) -> Selection:
    plain, tree = request.parsed(_read)
    outline = Outline(tree, request)
    asides = [(0, tree.root.start), (tree.root.end, len(tree.text))]
    selection = plain.selection(outline.spans, asides, tree.describe_gap, tree.label)
    selection.inline_gaps = True
    return selection


COMPRESSOR = Compressor("tree", parses(_read), Offload("tree-outline", no_bloat, _select))
