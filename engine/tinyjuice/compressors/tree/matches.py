"""The nodes that a query asks for."""

from tinyjuice.compressors.query_hits import matching
from tinyjuice.compressors.tree.nodes import Node, Tree

_PASSAGE_CHARS = 2000
_MAX_ASKED_RECORDS = 3  # a word that more records have picks out none of them
_MIN_SHARING_RECORDS = 8


def matching_nodes(query: str, tree: Tree, nodes: list[Node]) -> list[Node]:
    """The best first. Lines that share only a part of a name with the query are left out."""
    starts = [*(node.start for node in nodes), tree.root.end]

    def passage(index: int) -> str:
        return tree.text[starts[index] : starts[index + 1]][:_PASSAGE_CHARS]

    found = matching(query, tree.text, starts, passage)
    words = query.lower().split()
    counts = {index: sum(word in passage(index).lower() for word in words) for index in found}
    if any(counts.values()):
        found = sorted(filter(counts.__getitem__, found), key=lambda index: -counts[index])
    matches = [nodes[index] for index in found]
    return _fields_of_named(words, tree, matches) or matches


def _fields_of_named(words: list[str], tree: Tree, matches: list[Node]) -> list[Node]:
    """In "web-7 memory", one word names a record, and the other a field that is wanted of that record alone."""
    if not matches or len(words) < 2 or not tree.has_fields:
        return []
    records = max((node.children for node in matches[0].lineage()), key=len)
    texts = {each: tree.text[each.start : each.end].lower() for each in records}
    holders = {word: [each for each, text in texts.items() if word in text] for word in words}
    fields = [word for word in words if len(holders[word]) >= max(_MIN_SHARING_RECORDS, len(texts) / 2)]
    named = dict.fromkeys(each for found in holders.values() if len(found) <= _MAX_ASKED_RECORDS for each in found)

    def has_field(node: Node) -> bool:
        return any(word in tree.text[node.start : node.stop].lower() for word in fields)

    asked = [node for each in named for node in each.walk() if has_field(node)]
    return [*asked, *(node for node in matches if not has_field(node))] if named and fields else []
