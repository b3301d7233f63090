"""A parsed page, tidied for conversion and ready to have its content chosen."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from tinyjuice.compressors.html import anchors, hidden, images, links, posts, threads, tidy
from tinyjuice.compressors.html.addresses import addresses_of
from tinyjuice.compressors.html.boxes import measure
from tinyjuice.compressors.html.survey import Survey

_REFRESH_TARGET = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)  # content="0; url=/new"


@dataclass(frozen=True, slots=True)
class Prepared:
    body: LexborNode
    title: str
    description: str
    unwanted: list[LexborNode]
    """Hidden parts, and what surrounds each post. They stay in `body` until the survey."""
    posts: frozenset[int]

    def survey(self) -> Survey:
        for part in self.unwanted:
            part.decompose(recursive=False)
        layout = measure(self.body)
        return Survey(layout, self.title, [box for box in layout.boxes if box.runs and box.node.mem_id in self.posts])


def prepare(
    tree: LexborHTMLParser, body: LexborNode, url: str, fragment: str = "", *, convert_base64: bool = True
) -> Prepared:
    _link_refresh(tree, body)
    tidy.drop_non_text(body)
    thread = posts.open_posts(tree, threads.find_posts(body))
    unwanted = hidden.reveal(body) + thread.furniture
    if fragment:
        anchors.mark(body, fragment)
    tidy.tidy(tree, body)
    addresses = addresses_of(tree, url)
    images.address_images(body, addresses, convert_base64=convert_base64)
    links.address_links(tree, body, addresses)
    title, description = tree.css_first("title"), tree.css_first("meta[name=description i]")
    return Prepared(
        body,
        " ".join(title.text().split()) if title else "",
        (description.attrs.get("content") or "") if description else "",
        unwanted,
        frozenset(post.node.mem_id for post in thread.posts),
    )


def _link_refresh(tree: LexborHTMLParser, body: LexborNode) -> None:
    refresh = tree.css_first("meta[http-equiv=refresh i]")
    if refresh and (target := _REFRESH_TARGET.search(refresh.attrs.get("content") or "")):
        link = tree.create_node("a")
        link.attrs["href"] = target[1]
        link.insert_child("This page redirects here")
        body.insert_child(link)
