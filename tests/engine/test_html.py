import gc
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tinyjuice.compressors.html import COMPRESSOR
from tinyjuice.compressors.html.boxes import Box
from tinyjuice.compressors.html.extract import extract
from tinyjuice.compressors.html.page import anchored_section
from tinyjuice.compressors.transforms import Request
from tinyjuice.text.source import Source
from tinyjuice.text.tokens import count_tokens

SAMPLES = Path(__file__).parents[2] / "fixtures/samples/html"
GUIDE, FORUM = ((SAMPLES / name).read_text(encoding="utf-8") for name in ("guide.html", "forum.html"))
URL = "https://docs.example/v2/guide/retries.html"
ARTICLE = "<h1>Tides</h1>" + "<p>The moon pulls the sea towards it, and the earth turns beneath the bulge.</p>" * 5
MENU = '<nav><a href="/">Front page</a> <a href="/about">About us</a></nav>'


def markdown(html):
    return extract(html, url=URL).markdown


def test_documentation_keeps_code_tables_links_and_notes_without_furniture():
    text = markdown(GUIDE)
    assert re.findall("^#+ .*", text, re.MULTILINE) == ["# Retries", "## Settings", "## Examples", "## Giving up early"]
    for kept in (
        "```python\n@job(attempts=3)\ndef send(message):\n    # raises on a 5xx answer\n"
        "    return post(message) < 300\n```",
        '```js\njob("send", { attempts: 3 }, async (message) => {\n  await post(message);\n});\n```',
        "| Name | Default | Meaning |\n| --- | --- | --- |\n| `attempts` | 5 |",
        "One of full \\| equal \\| none",
        "[dead-letter queue](/v2/ops/dead-letters.html)",
        "![States of a job](/v2/guide/img/states.png)",
        "[IMAGE: Delay against attempt]",
        "restart it after a change",
        "2^10 seconds",
    ):
        assert kept in text
    assert not re.search("Pricing|Installing|cookies|Privacy|Copy|¶|base64|dataLayer|Skip to", text)


def test_without_a_main_element_the_furniture_still_goes():
    text = markdown(GUIDE.replace("<main", "<div").replace("</main>", "</div>"))
    assert text == markdown(GUIDE)


def test_a_forum_keeps_every_post_author_and_link():
    text = markdown(FORUM)
    assert re.findall(r"^## Post by (user\d+)", text, re.MULTILINE) == [
        "user311",
        "user27",
        "user311",
        "user902",
        "user27",
    ]
    assert "```\n[pool]\nreset_on_fork = true\n```" in text
    assert "[the bug report](/v2/tracker/5120)" in text and "[Next page]" in text
    assert "Register" not in text and "Board rules" not in text


def test_posts_in_articles_keep_their_bylines_and_comments():
    posts = "".join(
        f'<article><header><a href="/u/{n}">user{n}</a></header><p>Reply {n} says a good deal about tides.</p>'
        f"<footer>{n} votes</footer></article>"
        for n in range(4)
    )
    text = markdown(f'{MENU}<header><h1>Tides</h1><a href="/join">Join</a></header>{posts}')
    assert all(f"user{n}" in text and f"Reply {n}" in text and f"{n} votes" in text for n in range(4))
    assert text.startswith("# Tides\n") and "Front page" not in text and "Join" not in text


@pytest.mark.parametrize(
    "page",
    [
        "<h1>Index</h1><ul>{}</ul>",
        "<nav><ul>{}</ul></nav>",
        "<main><h1>Index</h1><p>Choose a chapter.</p><nav><ul>{}</ul></nav></main>",
        '<h1>Index</h1><p>Choose a chapter.</p><div class="toc"><ul>{}</ul></div>',
        ARTICLE + '<div class="toc"><ul>{}</ul></div>',
        "<table><tr><td><ul>{}</ul></td></tr></table>",
    ],
)
def test_an_index_keeps_its_links(page):
    links = "".join(f'<li><a href="ch{n}.html">Chapter {n}</a></li>' for n in range(40))
    assert len(re.findall(r"\[Chapter \d+\]\(/v2/guide/ch", markdown(page.format(links)))) == 40


def test_a_heading_in_a_summary_is_only_a_heading():
    assert markdown("<details><summary><div><h3>fn set()</h3></div></summary>Sets it.</details>") == (
        "### fn set()\n\nSets it.\n"
    )


def test_a_card_keeps_its_heading_link_and_text():
    card = '<h1>News</h1><a href="/one"><div><h2>First story</h2><p>Its summary.</p></div></a>'
    assert markdown(card) == "# News\n\n## [First story](/one)\n\nIts summary.\n"


@pytest.mark.parametrize(
    "wrapper",
    ['<div hidden id="S:0">{}</div>', '<div style="DISPLAY: none">{}</div>', "<noscript>{}</noscript>"],
)
def test_an_article_hidden_behind_a_loading_shell_is_found(wrapper):
    page = extract(f"<body>{MENU}<main>Loading…</main>{wrapper.format(ARTICLE)}<script>go()</script>")
    assert page.markdown.count("The moon pulls") == 5 and not page.warning


def test_other_hidden_text_is_only_in_the_whole_page():
    page = extract(f"<main>{ARTICLE}<p hidden>Saved!</p></main>", with_whole=True)
    assert "Saved!" not in page.markdown and "Saved!" in page.whole
    assert extract(f"<main>{ARTICLE}</main>", with_whole=True).whole == ""


@pytest.mark.parametrize("body", ['<div id="root"></div>', MENU + "<main><p>Loading…</p></main>"])
def test_an_empty_shell_needs_a_browser(body):
    assert "needs a browser" in extract(f'<title>App</title>{body}<script src="app.js"></script>').warning


def test_code_in_a_table_follows_its_row():
    table = "<table><tr><th>Call<th>Gives<tr><td>a()<td><pre>1 | 2\n  3</pre><tr><td>b()<td><pre>4</pre></table>"
    header = "| Call | Gives |\n| --- | --- |\n"
    assert markdown(table) == f"{header}| a() | [code below] |\n\n```\n1 | 2\n  3\n```\n\n{header}| b() | `4` |\n"


@pytest.mark.parametrize(
    "code",
    [
        "<pre>if a:<br>    b()</pre>",
        "<pre><code>if</code> <code>a</code>:\n    <b>b</b>()</pre>",
        "<pre><div>if a:</div><div>    b()</div></pre>",
        '<pre><span class="linenos">1</span>if a:\n<span class="linenos">2</span>    b()</pre>',
        '<table><tr><td class="linenos"><pre>1\n2</pre></td><td><pre>if a:\r\n    b()</pre></td></tr></table>',
    ],
)
def test_highlighters_give_plain_code(code):
    assert markdown(code) == "```\nif a:\n    b()\n```\n"


def test_signatures_and_formulas_read_as_written():
    assert markdown("<dl><dt>run(<em>*args</em>, <em>**options</em>)</dt></dl>") == "run(*args, **options)\n"
    formula = '<math><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation></math>'
    assert markdown(f"<p>Let {formula} be.</p>") == "Let $x_1$ be.\n"


def test_a_query_s_passage_brings_the_term_that_it_defines(engine):
    terms = [f"<dt>OPTION_{n}</dt><dd>{'It changes how the rows are kept. ' * 10}</dd>" for n in range(90)]
    terms[50] = terms[50].replace("rows", "locks")
    assert "OPTION_50\n" in engine.compact(f"<html><dl>{''.join(terms)}</dl>", query="locks", max_tokens=400).text


def test_links_follow_the_base_and_those_that_lead_nowhere_are_text():
    page = '<base href="/v3/"><p><a href="a">A</a> <a href="javascript:go()">B</a> <a href="http://[x">C</a></p>'
    assert markdown(page).startswith("[A](/v3/a) B [C]")
    moved = '<meta http-equiv="Refresh" content="0; URL=new.html">'
    assert markdown(moved) == "[This page redirects here](/v2/guide/new.html)\n"


@pytest.mark.parametrize(
    ("fragment", "first", "last"),
    [
        ("settings", "## Settings", "restart it after a change."),
        ("queue.Abort", "exception `queue.Abort`(reason)", "The reason is kept with the job."),
    ],
)
def test_an_anchor_gives_its_section_and_leaves_the_text_alone(fragment, first, last):
    page = extract(GUIDE, url=URL, fragment=fragment)
    section = page.markdown[slice(*anchored_section(Source(page.markdown), *page.anchor_lines))]
    assert section.startswith(first) and section.rstrip().endswith(last)
    assert page.markdown == markdown(GUIDE)


@pytest.mark.parametrize(
    "opening", ["<div>" * 250, "<div>" * 100_000, "<ul><li>" * 50_000, "<div><object></div></object>" * 20_000]
)
def test_deep_nesting_gives_the_bare_text(opening):
    page = extract(opening + "<p>Deep &amp; <b>down</b></p><script>hidden()</script>")
    assert page.markdown == "Deep & down\n" and "200 levels" in page.warning


def test_too_many_tags_give_the_bare_text():
    page = extract("<p>first</p><script>" + "<" * 1_000_000 + "</script><p>last</p>")
    assert page.markdown == "first\nlast\n" and "1,000,000 tags" in page.warning


def test_sloppy_markup_is_not_mistaken_for_depth():
    page = extract("<table><tr><th>n</th></tr>" + "<tr><td><font size=2><span>cell" * 2000 + "</table>")
    assert not page.warning and page.markdown.count("| cell |") == 2000


def test_a_table_cannot_be_padded_out_of_all_proportion():
    html = "<table><tr>" + "<th colspan=999>h" * 50 + "<tr><td>x" * 2000
    assert len(markdown(html)) < len(html)


LAYOUT_TABLE = "<table role=presentation><tbody><tr><td>left</td><td><p>right</p></td></tr></tbody></table>"
CODE_LINES = "<pre><div>one</div>\n<div>two</div><div>three</div></pre>"


@pytest.mark.parametrize("html", [GUIDE, FORUM, LAYOUT_TABLE, CODE_LINES], ids=["guide", "forum", "layout", "code"])
def test_comments_between_tags_change_nothing(html):
    commented = re.sub(r"(?=<(?!/title|/script|/style|/textarea|!)[/a-z])", "<!-- note -->", html)
    assert markdown(commented) == markdown(html)


PIECES = (
    "<p> </p> <pre> </pre> <table> <tr> <td> <th> </table> <a href=#x> </a> <h2> <nav> <main> <dt id=x> <dd> <sup> "
)
PIECES += "<img> <noscript> <div hidden> </div> <br> <frameset> <summary> <svg> <!--c--> <!-- word 漢 ```"


@given(st.lists(st.sampled_from(re.findall(r"<[^<>]*>|\S+", PIECES)), max_size=40))
def test_any_tag_soup_extracts_and_an_anchor_stays_in_range(pieces):
    page = extract("".join(pieces), fragment="x", with_whole=True)
    assert not re.search("[\ufdd0\ufdd1]", page.markdown + page.whole)
    assert page.anchor_lines is None or page.anchor_lines[1] < page.markdown.count("\n")


def test_the_engine_keeps_the_source_and_what_followed_the_page(engine):
    result = engine.compact(GUIDE + "status 200\n", stderr="* Connection closed\n")
    assert result.report.kind == "html" and "## Settings" in result.text
    assert "status 200\n[stderr]\n* Connection closed" in result.text
    assert engine.retrieve(re.search(r'the source is .*?"(\w+)"', result.text)[1]).text.startswith(GUIDE)


def test_the_engine_shows_the_ends_or_the_best_sections_of_a_long_page(engine):
    parts = "".join(ARTICLE.replace("h1", "h2").replace("Tides", f"Coast {n}") for n in range(80))
    html = f"<html><body>{parts.replace('Coast 41', 'Estuaries')}<p>The end.</p></body></html>"
    ends = engine.compact(html, max_tokens=600).text
    assert "## Coast 0\n" in ends and "The end." in ends and 500 < count_tokens(ends) <= 600
    assert "## Estuaries\n\nThe moon" in engine.compact(html, query="estuaries", max_tokens=600).text


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (GUIDE, {"exit_code": 22}),
        ("GET /x failed with:\n" + GUIDE, {}),
        (GUIDE + "ERROR the response was not JSON\n" * 100, {}),
        ("<!doctype html>\n<title>{% block title %}{% endblock %}</title>" + ARTICLE, {}),
        ('<div className="page">' + ARTICLE + "</div>", {}),
        (f"<div>{ARTICLE}</div>", {"path": "Page.svelte"}),
        ('<?xml version="1.0"?><testsuite><testcase name="a"/></testsuite>', {}),
        (f"<div>{ARTICLE}</div>\n\n# A readme\n\nIt opens with a banner.", {}),
    ],
)
def test_failures_logs_and_source_are_not_pages(text, facts):
    assert not COMPRESSOR.detect(Request(Source(text), **facts))


@pytest.mark.parametrize("text", [GUIDE, FORUM.upper(), "\ufeff<!-- saved -->\r\n" + GUIDE, ARTICLE])
def test_documents_and_fragments_are_pages(text):
    assert COMPRESSOR.detect(Request(Source(text)))


def test_a_parsed_page_is_freed_without_the_collector():
    gc.collect()
    gc.disable()
    try:
        extract(GUIDE)
        assert not any(isinstance(each, Box) for each in gc.get_objects())
    finally:
        gc.enable()
