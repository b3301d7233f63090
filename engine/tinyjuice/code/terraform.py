"""Blocks of Terraform and other HCL, named by the address that refers to them."""

import re

from tinyjuice.code.declarations import MAX_LINE_CHARS
from tinyjuice.code.model import Definition, adopt

_LABEL = re.compile(r'"([^"]*)"|([\w-]+)')
_PREFIXES = {"resource": [], "variable": ["var"]}
# What a caller must know of a block, and whether there is one of it or many.
_OUTLINED = frozenset({"source", "version", "required_version", "type", "default", "sensitive", "count", "for_each"})


def addressed(definitions: list[Definition], lines: list[str]) -> list[Definition]:
    """As in aws_s3_bucket.logs, data.aws_region.here, var.region, local.tags, module.vpc and output.id."""
    for each in definitions:
        parent = each.parent
        head, brace, _ = lines[each.first][:MAX_LINE_CHARS].partition("{")
        words = [quoted or bare for quoted, bare in _LABEL.findall(head)]
        is_block = bool(brace) and "=" not in head and words[:1] == [each.name]
        if is_block:
            _name_block(each, words, head.strip())
        adopt(each, parent)
        if parent and parent.qualified_name == "locals":
            each.qualified_name, each.aliases = f"local.{each.name}", (each.qualified_name,)
        elif parent and not is_block:
            if each.name == "description" and parent.is_public and parent.parent is None:
                parent.doc = each.first
            each.is_outlined = each.name in _OUTLINED and parent.parent is None
        elif parent:  # a resource's settings are its body, but a labelled block elsewhere is a definition
            each.is_outlined = parent.is_outlined and len(words) > 1 and words[0] != "dynamic"
        each.is_public = parent.is_public if parent else not is_block or words[0] in ("variable", "output")
    return definitions


def _name_block(block: Definition, words: list[str], head: str) -> None:
    keyword, *labels = words
    if keyword == "locals":
        block.kind = "interface"  # which is outlined with its members
    elif labels:
        block.name = ".".join(labels if keyword == "dynamic" else [*_PREFIXES.get(keyword, [keyword]), *labels])
        block.aliases = (" ".join(head.split()), " ".join(words), ".".join(words), *labels[:-1])
