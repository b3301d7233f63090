"""Threads, on pages written here in the layouts that forums and code hosts commonly use."""

import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from tinyjuice import Engine
from tinyjuice.compressors.html.extract import extract
from tinyjuice.compressors.html.threads import find_posts
from tinyjuice.reading.documents import html_document
from tinyjuice.reading.pages import present_document
from tinyjuice.store import MemoryStore
from tinyjuice.text.posts import Opening, read_opening

TEXTS = ["The pool hangs after a fork.", "Reset it in the child.", "That mended it, thanks."]
AUTHORS = ["dev-a", "dev-b", "dev-c"]
LAYOUTS = {
    "microdata": (
        "{}",
        '<div itemscope itemtype="https://schema.org/Comment"><span itemprop="author"><b itemprop="name">{author}</b>'
        '</span><div itemprop="text">{text}</div><a href="/reply">Quote</a></div>',
    ),
    "user cards in a list": (
        "<ol>{}</ol>",
        '<li class="message" data-author="{author}"><dl><dt>Joined</dt><dd>2019</dd></dl><div class="message-content">'
        '<article class="message-body">{text}</article><div class="signature message-body">Quote me</div></div></li>',
    ),
    "a table for each": (
        "{}",
        '<table id="post{n}"><tr><td><a href="member.php?u={n}">{author}</a> Joined 2019</td>'
        '<td><div id="post_message_{n}">{text}</div></td></tr><tr><td>Quote</td></tr></table>',
    ),
    "rows of one table": (
        "<table>{}</table>",
        '<tr><td><table><tr><td></td><td><span><a class="hnuser" href="user?id={n}">{author}</a></span>'
        '<div class="comment"><div class="commtext c00">{text}</div><div>Quote</div></div></td></tr></table></td></tr>',
    ),
    "an issue's timeline": (
        "{}",
        '<div class="timeline-comment"><h3><a class="author" href="/{author}">{author}</a> commented</h3><table><tr>'
        '<td class="comment-body markdown-body">{text}</td></tr></table><button>Quote</button></div>',
    ),
    "generated class names": (
        "{}",
        '<div class="Box-x1"><div class="Header-x2"><a class="Header-module__AuthorLink--x3" href="/{author}">{author}'
        '</a></div><div data-testid="markdown-body">{text}</div><button>Quote</button></div>',
    ),
    "custom elements": (
        "{}",
        '<site-comment author="{author}"><div slot="comment">{text}</div><button>Quote</button></site-comment>',
    ),
}


def page(content):
    return f"<!doctype html><title>Pool hangs</title><main><h1>Pool hangs</h1>{content}</main>"


def discussion(layout, texts=TEXTS):
    frame, post = LAYOUTS[layout]
    posts = (post.format(n=n, author=AUTHORS[n % 3], text=f"<p>{text}</p>") for n, text in enumerate(texts))
    return frame.format("".join(posts))


def comment(text, votes=0):
    return (
        f'<li class="comment"><span class="comment-score">{votes or ""}</span><span itemprop="text">{text}</span>'
        '<a class="comment-user" href="/users/9">dev-z</a></li>'
    )


def voted(role, author, votes, text, comments="", names=""):
    return (
        f'<div class="{role} {names}" id="{role}-{author}"><div><div class="js-vote-count">{votes}</div>'
        '<div class="js-accepted-answer-indicator d-none"></div>'
        f'<div><div itemprop="text">{text}</div><a href="/share">Share</a><time datetime="2024-05-03T10:00"></time>'
        f'<div itemprop="author"><a href="/users/1">{author}</a> 412 badges</div></div><ul>{comments}</ul></div></div>'
    )


def posts_of(html):
    return find_posts(LexborHTMLParser(html).body)


def headings(text):
    return re.findall("^#+ .*", text, re.MULTILINE)


QUESTION = page(
    voted("question", "dev-a", "1.2k", "<p>Why does it hang?</p>")
    + voted("answer", "dev-b", 7, "<h1>Reset</h1><p>Reset it.</p>", comment("Only since 2.0.", 3), "accepted-answer")
    + voted("answer", "dev-c", "\N{MINUS SIGN}2", "<p>Reboot.</p>")
)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_posts_are_found_with_their_authors(layout):
    posts = posts_of(page(discussion(layout)))
    assert [(post.author, post.message.text()) for post in posts] == list(zip(AUTHORS, TEXTS, strict=True))


def test_votes_acceptance_and_comments_belong_to_their_own_post():
    facts = [(post.author, post.votes, post.is_accepted, post.depth) for post in posts_of(QUESTION)]
    assert facts == [("dev-a", 1200, False, 0), ("dev-b", 7, True, 0), ("dev-z", 3, False, 1), ("dev-c", -2, False, 0)]


def repeated(template):
    return "".join(template.format(n=n, author=author) for n, author in enumerate(AUTHORS))


BYLINE = '<a class="author" href="/u/{author}">{author}</a>'
NOT_THREADS = {
    "an article with comments": f"<p>{'The moon pulls the sea towards it. ' * 10}</p>" * 5
    + repeated('<div class="comment">' + BYLINE + '<div class="comment-content">A fine article.</div></div>'),
    "reviews": repeated('<div class="review">' + BYLINE + '<div itemprop="text">A sturdy kettle.</div></div>'),
    "cards": repeated(
        '<article><h2><a href="/p/{n}">Tides, part {n}</a></h2>' + BYLINE + '<p class="post-content">Ebb.</p></article>'
    ),
    "common questions": repeated('<div class="answer"><h3>Why {n}?</h3><div itemprop="text">Because.</div></div>'),
}


@pytest.mark.parametrize("kind", NOT_THREADS)
def test_other_pages_have_no_posts(kind):
    assert posts_of(page(NOT_THREADS[kind])) == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_post_is_a_heading_and_its_message(layout):
    extracted = extract(page(discussion(layout)), with_whole=True)
    posts = [line for author, text in zip(AUTHORS, TEXTS, strict=True) for line in (f"## Post by {author}", text)]
    assert list(filter(None, extracted.markdown.splitlines())) == ["# Pool hangs", *posts]
    assert "Quote" in extracted.whole


def test_an_answers_own_headings_and_comments_stay_under_it():
    assert headings(extract(QUESTION).markdown) == [
        "# Pool hangs",
        "## Question by dev-a (2024-05-03, 1200 votes)",
        "## Answer by dev-b (2024-05-03, 7 votes, accepted)",
        "### Reset",
        "### Comment by dev-z (3 votes)",
        "## Answer by dev-c (2024-05-03, -2 votes)",
    ]


def test_code_and_attachments_beside_a_message_are_not_furniture():
    beside = '<pre>- old()\n+ new()</pre><div class="attachments"><a href="/f/1">trace.log</a></div><a href="/reply">'
    text = extract(page(discussion("microdata").replace('<a href="/reply">', beside, 1))).markdown
    assert "- old()\n+ new()" in text and "[trace.log](/f/1)" in text


def test_a_fragment_finds_the_post_whose_element_had_the_id():
    extracted = extract(QUESTION, fragment="answer-dev-c")
    assert extracted.markdown.splitlines()[extracted.anchor_lines[0]].startswith("## Answer by dev-c")


def prose(name, paragraphs):
    return "".join(f"<p>{name} paragraph {n}. {'It goes on about the pool. ' * 6}</p>" for n in range(paragraphs))


def long_question(question=2, best=3):
    answers = [("weak", 1), ("second", 80), ("third", 30), *((f"poor{n}", 0) for n in range(30)), ("worst", -4)]
    return page(
        voted("question", "dev-a", 5, prose("question", question))
        + "".join(voted("answer", f"dev-{name}", votes, prose(name, 3)) for name, votes in answers)
        + voted("answer", "dev-b", 20, prose("accepted", best), comment("Only since 2.0.", 3), "accepted-answer")
    )


def fetched(html, limit, query=""):
    text = present_document(html_document(html, "", "", "", True), limit, query, MemoryStore()).text
    assert len(text) <= limit
    return text


def compacted(html, limit):
    return Engine(MemoryStore()).compact(html, max_tokens=limit // 4, profile="full").text


@pytest.mark.parametrize("view", [fetched, compacted])
def test_a_long_thread_shows_the_question_and_the_best_answers_whole(view):
    text = view(long_question(), 6000)
    assert re.findall(r"^(\w+) paragraph 0", text, re.MULTILINE) == ["question", "second", "third", "accepted"]
    for kept in ("# Pool hangs", "question paragraph 1", "second paragraph 2", "accepted paragraph 2", "since 2.0"):
        assert kept in text
    assert re.search(r"^\[\.\.\. \d+-\d+ 31 answers\]$", text, re.MULTILINE)


@pytest.mark.parametrize("view", [fetched, compacted])
def test_a_very_long_question_leaves_room_for_the_best_answer(view):
    text = view(long_question(question=100, best=10), 4000)
    assert "question paragraph 0" in text and "accepted paragraph 9" in text


def test_a_best_answer_that_does_not_fit_is_shown_from_its_start():
    text = fetched(long_question(best=100), 4000)
    assert "accepted paragraph 10" in text and "accepted paragraph 99" not in text and "poor" not in text


def test_with_no_votes_the_first_replies_and_the_last_are_shown():
    texts = [f"Reply {n}. {'It goes on about the pool. ' * 10}" for n in range(60)]
    texts[1] += "</p><pre>" + "a line of a pasted log\n" * 500 + "</pre><p>"
    shown = set(map(int, re.findall(r"Reply (\d+)\.", fetched(page(discussion("an issue's timeline", texts)), 4000))))
    assert shown >= {0, 1, 2, 58, 59} and shown.isdisjoint(range(10, 50))


def test_a_pasted_log_that_cannot_be_whole_does_not_fill_the_view():
    texts = [TEXTS[0], "</p><pre>" + "a line of a pasted log\n" * 2000 + "</pre><p>", TEXTS[2]]
    text = fetched(page(discussion("microdata", texts)), 15_000)
    assert TEXTS[2] in text and "pasted log" in text and len(text) < 6000


def test_a_passage_for_a_query_brings_its_posts_heading():
    text = fetched(long_question().replace("third paragraph 2.", "Call waitpid."), 2000, "waitpid")
    assert "Call waitpid." in text
    assert headings(text) == ["# Pool hangs", "## Answer by dev-third (2024-05-03, 30 votes)"]


@pytest.mark.parametrize("votes", [0, 1, -3, 1200])
@pytest.mark.parametrize("date", ["", "2024-05-03"])
def test_an_opening_is_read_back_as_it_was_written(date, votes):
    opening = Opening("Answer", "dev_a, the 2nd", date, votes, is_accepted=True)
    assert read_opening(str(opening)) == opening


def test_a_page_that_lacks_only_its_markup_says_so():
    assert ", markdown, all of the extracted text, token " in compacted(long_question(), 60_000).splitlines()[0]
    assert "all of" not in compacted(long_question(), 6000).splitlines()[0]


def test_a_long_document_above_the_posts_comes_before_most_of_them():
    remarks = discussion("microdata", [f"Remark {n}. {'Well put. ' * 20}" for n in range(40)])
    text = fetched(page(prose("document", 40) + remarks), 9000)
    assert "document paragraph 39" in text and "Remark 20." not in text


def test_the_next_call_is_for_the_next_answer_and_not_for_comments():
    remarks = "".join(comment(f"Remark {n}. {'It is beside the point. ' * 30}", 1) for n in range(9))
    answers = "".join(voted("answer", f"dev-{n}", 90 - 10 * n, prose(f"answer{n}", 6)) for n in range(8))
    text = fetched(page(voted("question", "dev-a", 5, prose("question", 2), remarks) + answers), 5000)
    assert re.search(r'lines="(\d+)', text)[1] == re.search(r"the best: (\d+) ## Answer", text)[1]


def test_a_heading_after_the_posts_is_neither_the_title_nor_content():
    posts = voted("question", "dev-a", 5, prose("question", 2)) + voted("answer", "dev-b", 2, prose("answer", 2))
    head = '<title>Pool hangs - Help Desk Community Forums</title><h1><a href="/t/1">Pool hangs</a></h1>'
    text = fetched(f"{head}<div>{posts}<h2>Your answer</h2></div><div><h1>Help Desk Community Forums</h1></div>", 5000)
    assert text.startswith("# [Pool hangs]") and "Help Desk" not in text and "Your answer" not in text


def test_a_review_s_comment_brings_the_diff_that_it_is_about():
    gutters = '<td class="blob-num" data-line-number="4"></td>' * 2
    rows = "".join(
        f'<tr>{gutters}<td>\n  <span data-code-marker="{sign}">    {code}</span>\n</td></tr>'
        for sign, code in ((" ", "if idle:"), ("-", "    pass"), ("+", "    sock.close()"))
    )
    first, second, third = (
        f'<div class="comment"><a class="author" href="/{n}">dev-{n}</a><div class="comment-body">{text}</div></div>'
        for n, text in enumerate(TEXTS[:3])
    )
    review = f'<div><div>src/pool.py</div><table class="diff-table">{rows}</table><div>{second}</div></div>'
    diff = "```diff\n     if idle:\n-        pass\n+        sock.close()\n```"
    assert f"## Post by dev-1\n\nsrc/pool.py\n\n{diff}\n\n{TEXTS[1]}" in fetched(page(first + review + third), 5000)
