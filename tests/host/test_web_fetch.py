import json
import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from tests.host.pdf_files import pdf
from tests.host.web_site import serving
from tinyjuice import MemoryStore, parse_footer

GUIDE = (Path(__file__).parents[2] / "fixtures/samples/html/guide.html").read_text(encoding="utf-8")
FILLER = "The worker takes a job from its queue and runs it to the end."


@pytest.fixture
def site(monkeypatch):
    with serving(monkeypatch) as site:
        yield site


def manual(sections=60, paragraphs=6):
    def section(number):
        text = "".join(f"<p>Note {number}.{each}: {FILLER}</p>" for each in range(paragraphs))
        extra = "<p>Rotate the signing certificate yearly.</p>" * (number == 31)
        return f'<h2 id="part-{number}">Topic {number}</h2>{text}{extra}<h3>Detail {number}</h3><p>{FILLER}</p>'

    body = "".join(map(section, range(sections)))
    return f'<nav><a href="/">Home page</a></nav><main><h1>Manual</h1>{body}<p>The last line.</p></main>'


def test_a_short_page_comes_whole_with_a_token_for_the_regions_left_out(site):
    site.page("/v2/guide/retries.html", GUIDE)
    reply = site.fetch(site.redirect("/latest", "/v2/guide/retries.html"))
    assert reply.text.startswith("# Retries\n")
    assert "[dead-letter queue](/v2/ops/dead-letters.html)" in reply.text
    assert "Pricing" not in reply.text
    whole = site.retrieve(re.search(r'left out.*token="(\w+)"', reply.note)[1])
    assert "[Pricing](/pricing)" in whole and "## Settings" in whole


def test_a_redirect_to_another_host_says_where_relative_links_lead(site):
    site.names["new.example"] = site.names["docs.example"]
    site.page("/guide", GUIDE)
    moved = site.fetch(site.redirect("/old", "http://new.example/guide"))
    assert "[redirected: links that start with / are on http://new.example]" in moved.all_text
    assert "redirected" not in site.fetch(site.redirect("/near", "/guide")).all_text


def test_a_relative_link_is_refused_with_the_way_to_follow_it(site):
    reply = site.fetch("/v2/ops/dead-letters.html")
    assert reply.is_error and "Put the page's origin before its link" in reply.text


def test_base64_images_follow_the_setting(site):
    url = site.page("/", GUIDE)
    assert "[IMAGE: Delay against attempt]" in site.fetch(url).text
    site.configure(web={"convert_base64_images": False})
    assert "![Delay against attempt](data:image/png;base64,iVBOR" in site.fetch(url).text


@pytest.mark.parametrize("limit", [2000, 5000, 15000])
def test_a_long_page_shows_head_tail_and_headings_within_the_limit(site, limit):
    reply = site.fetch(site.page("/", manual(90)), char_limit=limit)
    assert limit * 0.9 < len(reply.text) <= limit and not reply.note
    stored = site.retrieve(parse_footer(reply.text))
    [marker] = re.findall(r"^\[\.\.\. .*\]$", reply.text, re.MULTILINE)
    head, tail = reply.text.partition("\n")[2].partition("[navigation")[0].split(marker + "\n")
    first, last, listing = re.fullmatch(r"\[\.\.\. (\d+)-(\d+) (.*)\]", marker).groups()
    lines = stored.splitlines(keepends=True)
    assert (head, tail) == ("".join(lines[: int(first) - 1]), "".join(lines[int(last) :]))
    assert 0.68 < len(head) / len(head + tail) < 0.82 and tail.endswith("The last line.\n")
    assert len(listing) <= limit / 10
    *entries, rest = listing.removeprefix("headings: ").split("; ")
    assert all(lines[int(entry.split()[0]) - 1] == entry.partition(" ")[2] + "\n" for entry in entries)
    omitted = sum(line.startswith("#") for line in lines[int(first) - 1 : int(last)])
    assert entries and rest == f"{omitted - len(entries)} more"


def test_the_limit_is_clamped_and_exact_at_its_edge(site):
    text = ("a" * 49 + "\n") * 40
    assert site.fetch(site.page("/fits", text, "text/plain"), char_limit=1).text == text
    over = site.fetch(site.page("/over", text + "b", "text/plain"), char_limit=-5).text
    assert len(over) <= 2000 and site.retrieve(parse_footer(over)) == text + "b"
    huge = site.fetch(site.page("/huge", (FILLER + "\n") * 9000, "text/plain"), char_limit=10**9).text
    assert 480_000 < len(huge) <= 500_000


def test_a_megabyte_page_comes_back_whole(site):
    html = manual(sections=140, paragraphs=100)
    assert len(html) > 2**20
    stored = site.retrieve(parse_footer(site.fetch(site.page("/", html)).text))
    assert re.findall(r"Note \d+\.\d+", stored) == re.findall(r"Note \d+\.\d+", html)


@pytest.mark.parametrize("text", ["word " * 9000, "漢字🙂" * 9000, "Title\n" + "x" * 50_000 + "\nEnd\n"])
def test_a_long_line_is_cut_inside(site, text):
    shown = site.fetch(site.page("/", text, "text/plain"), char_limit=2000).text
    assert 1700 < len(shown) <= 2000 and "[... bytes " in shown
    assert text[:100] in shown and text[-100:].strip() in shown


def test_a_query_shows_the_best_sections(site):
    url = site.page("/", manual())
    shown = site.fetch(url, query="how to rotate certificates").text
    assert "## Topic 31\n" in shown and "Rotate the signing certificate yearly." in shown
    assert "Note 0.0" not in shown and "The last line." not in shown
    unmatched = site.fetch(url, query="zebra").text
    assert "no match for the query" in unmatched and "The last line." in unmatched


def test_a_fragment_selects_its_section_even_through_a_redirect(site):
    url = site.page("/", manual())
    shown = site.fetch(site.redirect("/old", "/") + "#part-40").text
    assert re.findall("^#.*", shown, re.MULTILINE) == ["## Topic 40", "### Detail 40"]
    missing = site.fetch(url + "#nowhere").text
    assert "fragment names no section" in missing and "The last line." in missing
    assert parse_footer(shown) == parse_footer(missing)


def test_a_fragment_selects_a_markdown_heading(site):
    text = "".join(f"## Step {number}: Go!\n\n```\n# a comment\n```\n{FILLER * 9}\n" for number in range(50))
    shown = site.fetch(site.page("/README.md", text, "text/plain") + "#step-7-go").text
    assert re.findall("^##.*", shown, re.MULTILINE) == ["## Step 7: Go!"] and FILLER in shown


@pytest.mark.parametrize("media_type", ["text/markdown", "text/plain", "application/xml", ""])
def test_text_passes_as_it_is(site, media_type):
    text = "# Title  \r\n\r\n\r\n<b>kept</b> *as* typed"
    reply = site.fetch(site.page("/", text, media_type))
    assert (reply.text, reply.note) == (text, "")


@pytest.mark.parametrize("media_type", ["application/json", "text/html"])
def test_long_json_goes_to_the_json_compressor(site, media_type):
    rows = [{"id": number, "state": "failed" if number == 777 else "done"} for number in range(2000)]
    reply = site.fetch(site.page("/", json.dumps(rows), media_type), char_limit=3000)
    assert reply.reports[0].kind == "json" and len(reply.text) <= 3000
    assert re.search("777.*failed", reply.text)
    assert site.retrieve(parse_footer(reply.text)) == json.dumps(rows)


def test_pdfs_become_text_side_by_side(site):
    short = site.page("/a", pdf(["First line", "second line"], ["Last page"]), "application/octet-stream")
    long = site.page("/b", pdf(*([f"Sheet {number}", *[FILLER] * 40] for number in range(1, 12))), "application/pdf")
    broken, blank = site.page("/c", b"%PDF-1.4 nothing", "application/pdf"), site.page("/d", pdf([]))
    shown = site.fetch(urls=[short, long + "#page=7", broken, blank]).text
    assert "[page 1]\n\nFirst line\nsecond line\n\n[page 2]\n\nLast page\n" in shown
    assert re.findall(r"Sheet \d+", shown) == ["Sheet 7"] and "[PDF page 7 of 11]" in shown
    assert "The PDF is damaged." in shown and "OCR" in shown


def test_binary_and_empty_answers_say_so(site):
    assert "binary file (image/png, 8 bytes)" in site.fetch(site.page("/a", b"\x89PNG\0\0\0\0", "image/png")).text
    assert "a zip archive" in site.fetch(site.page("/z", b"PK\3\4\0\0", "text/plain")).text
    assert site.fetch(site.page("/b", "")).text == "[the page is empty]"


@pytest.mark.parametrize(
    ("encoding", "media_type", "meta"),
    [
        ("windows-1251", "text/html", ""),
        ("windows-1251", "text/html", '<meta charset="windows-1251">'),
        ("koi8-r", "text/html; charset=KOI8-R", ""),
        ("utf-16", "text/html", ""),
        ("utf-32", "text/html", ""),
        ("utf-8-sig", "", ""),
        ("utf-8", "text/html; charset=nonsense", ""),
    ],
)
def test_pages_are_readable_in_any_encoding(site, encoding, media_type, meta):
    sentence = "Очередь хранит задания до тех пор, пока рабочий процесс не освободится и не возьмёт следующее."
    html = f"<html><head>{meta}</head><body><h1>Как работает очередь</h1><p>{sentence}</p></body></html>"
    reply = site.fetch(site.page("/", html.encode(encoding), media_type))
    assert reply.text == f"# Как работает очередь\n\n{sentence}\n"
    assert ("decoded from" in reply.note) == (not encoding.startswith("utf-8"))


def test_an_untyped_page_is_known_past_its_prologue_as_in_compact(site):
    page = '<?xml version="1.0"?>\n<!-- generated -->\n<html><body><h1>Queues</h1><p>Jobs wait.</p></body></html>'
    assert site.fetch(site.page("/", page, "")).text == "# Queues\n\nJobs wait.\n"


def test_a_stray_nul_does_not_make_a_page_binary(site):
    assert "Jobs wait." in site.fetch(site.page("/", "<p>Jobs wait.</p>" + " " * 2000 + "\0")).text


def test_secrets_are_masked_before_storing(site):
    secret = "ghp_" + "aB3dE6gH9" * 4
    html = manual().replace("Home page", secret).replace("Note 0.0", secret)
    shown = site.fetch(site.page("/", html)).text
    stored = [site.retrieve(token) for token in set(re.findall(r'token="(\w+)"', shown))]
    assert len(stored) == 2
    assert all(secret not in text and "[REDACTED:" in text for text in [shown, *stored])


@pytest.mark.parametrize("wrap", ["<main><h1>Setup</h1><pre>{}</pre></main>", "{}"])
def test_a_pages_example_credentials_stay(site, wrap):
    example = "DB_PASSWORD=hunter2\nDATABASE_URL=postgres://app:s3cret@db/app\nAuthorization: Bearer abc123def456"
    assert example in site.fetch(site.page("/", wrap.format(example))).text


def test_a_failing_store_gives_an_exact_first_part_and_no_token(site):
    url = site.page("/", manual())
    stored = site.retrieve(parse_footer(site.fetch(url).text))
    site.context = replace(site.context, store=MemoryStore(max_bytes=1))
    reply = site.fetch(url, char_limit=3000)
    assert stored.startswith(reply.text) and reply.text.endswith("\n") and not reply.is_error
    assert 2500 < len(reply.text + reply.note) < 3000
    assert f"first {len(reply.text)} of {len(stored)} characters" in reply.note and "token=" not in reply.note
    assert "Navigation and other page regions left out" in reply.note
    short = site.fetch(site.page("/short", GUIDE))
    assert "Pricing" in short.text and "## Settings" in short.text and not short.note


def test_urls_are_fetched_at_once(site):
    together = threading.Barrier(3, timeout=20)
    for path in "abc":
        site.routes[f"/{path}"] = lambda handler: (together.wait(), handler.answer(b"here", "text/plain"))
    assert site.fetch(urls=[f"http://docs.example/{path}" for path in "abc"]).text.count("here") == 3


@pytest.mark.parametrize("count", [4, 17])
def test_urls_share_one_limit_and_keep_every_footer_and_error(site, count):
    long = [site.page(f"/{number}", manual(30 + number)) for number in range(count)]
    others = ["http://docs.example/gone", "http://10.1.2.3/", site.page("/short", "brief", "text/plain")]
    reply = site.fetch(urls=long + others)
    assert 36_000 < len(reply.text) <= 40_000 and not reply.is_error
    *views, gone, refused, short = re.split(r"\[page \d+ of \d+: .*\]\n", reply.text)[1:]
    assert [view.rstrip().rpartition("\n")[2][:6] for view in views] == ["[more:"] * count
    assert all(f"Topic {29 + number}\n" in site.retrieve(parse_footer(view)) for number, view in enumerate(views))
    assert (gone[:15], refused[:14], short) == ("Error: HTTP 404", "Error: Refused", "brief")


def test_urls_that_all_fail_are_a_failure(site):
    assert site.fetch(urls=["http://docs.example/a", "nonsense"]).is_error
    assert site.fetch().text == site.fetch("http://docs.example/", urls=["x"]).text == "Give either url or urls."
    assert "at most 20" in site.fetch(urls=[f"http://docs.example/{number}" for number in range(21)]).text
