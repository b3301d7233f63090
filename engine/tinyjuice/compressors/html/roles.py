"""What a box says that it is for: by its tag, its ARIA role, the words of its names, or its heading."""

import re
from functools import lru_cache

from tinyjuice.compressors.html.boxes import Box

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")  # siteNav, site-nav and SITE_NAV have the same words
_STYLE_NAME = re.compile(r"[\[(]")  # pt-[var(--nav-height)] is a length, and no role
_NAMING_ATTRIBUTES = ("class", "role", "itemprop", "data-testid")
_MAX_NAME_CHARS = 300
_FURNITURE_WORDS = {
    "menu": "nav navbar navigation menu menubar submenu megamenu breadcrumb breadcrumbs toolbar navheader navfooter",
    "pager": "pagination pager prev previous next",
    "footer": "footer contentinfo copyright colophon",
    "sidebar": "sidebar aside side rail complementary",
    "widget": "widget widgets",
    "overlay": "modal dialog popup popover overlay drawer tooltip dropdown floating offcanvas flyout toast",
    "consent": "cookie cookies consent gdpr privacy",
    "share": "share sharing social follow",
    "promotion": "ad ads advert advertisement sponsor sponsored promo promotion cta upsell donate",
    "signup": "newsletter subscribe subscription signup login signin register account cart",
    "form": "form fieldset feedback contact chat search",
    "related": "related recommended recommendations trending popular recent similar latest suggested more",
    "teaser": "excerpt teaser carousel slider",
}
_AMBIGUOUS_WORDS = {
    "header": "header masthead topbar banner",
    "legal": "disclaimer disclosure legal terms",
    "picker": "filter filters facet facets sort switcher picker selector locale currency country",
    "comments": "comment comments respond reply replies discussion",
    "reviews": "review reviews rating ratings testimonial testimonials",
    "author": "author byline bio signature avatar user",
    "details": "meta metadata date tags tag categories stats actions",
    "caption": "caption credit",
    "unseen": "hidden sr mobile skip",
}
_CONTENT_WORDS = {
    "contents": "toc",
    "text": "article entry prose markdown richtext rich wysiwyg story body text",
    "content": "content main",
    "post": "post message answer question",
    "description": "description specs specifications features overview summary faq accordion",
    "product": "product products listing results",
    "note": "note footnote footnotes warning admonition callout tip highlight code",
}
_WORDS = _FURNITURE_WORDS | _AMBIGUOUS_WORDS | _CONTENT_WORDS
_ROLE_OF_WORD = {word: role for role, words in _WORDS.items() for word in words.split()}
_TELLING_TAGS = frozenset({
    "article", "aside", "blockquote", "button", "dialog", "dl", "figcaption", "figure", "footer", "form", "header",
    "label", "main", "nav", "ol", "pre", "section", "table", "ul",
})  # fmt: skip
FURNITURE_ROLES = frozenset({*_FURNITURE_WORDS, "<aside>", "<button>", "<dialog>", "<footer>", "<form>", "<nav>"})
AMBIGUOUS_ROLES = frozenset(_AMBIGUOUS_WORDS)
_SECTION_TITLES = re.compile(
    r"""(?P<elsewhere> \b(?:related|recommended|trending|popular|similar|latest|recent)\b  # Related posts
        | \b(?:also\ (?:like|read|viewed|bought)|might\ like|more\ (?:from|like|stories|articles|posts))\b
        | \b(?:read|up)\ next\b | \bkeep\ reading\b)
    | (?P<signup> \b(?:subscribe|newsletter|sign\ up|follow\ us|share\ this|contact\ us|get\ in\ touch)\b)
    | (?P<responses> \b(?:comments?|reviews|responses|leave\ a|about\ the\ author)\b)  # 12 comments
    | (?P<contents> \bcontents\b | \b(?:on|in)\ this\ (?:page|article)\b)
    """,
    re.VERBOSE | re.IGNORECASE,
)


def roles(box: Box, opening: str) -> frozenset[str]:
    """`opening` is its first text. An id made from that, as in a section about menus, says nothing of a role."""
    names = [box.attributes.get(attribute) or "" for attribute in _NAMING_ATTRIBUTES]
    own_id = box.attributes.get("id")
    if own_id and "." not in own_id:  # method.next is an entry's anchor
        said = opening[:_MAX_NAME_CHARS].lower()
        names += [word for word in _NAME_WORD.findall(own_id) if word.lower() not in said]
    return _roles(box.tag, " ".join(names)[:_MAX_NAME_CHARS])


@lru_cache(maxsize=4096)
def _roles(tag: str, names: str) -> frozenset[str]:
    names = " ".join(name for name in names.split() if not _STYLE_NAME.search(name))
    words = _NAME_WORD.findall(f"{tag} {names}" if "-" in tag else names)  # a custom element's tag is a name too
    found = {role for word in words if (role := _ROLE_OF_WORD.get(word.lower()))}
    return frozenset(found | {f"<{tag}>"} if tag in _TELLING_TAGS else found)


def section_role(title: str) -> str:
    found = _SECTION_TITLES.search(title)
    return found.lastgroup or "" if found else ""
