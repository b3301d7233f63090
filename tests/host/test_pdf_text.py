import re

import pytest

from tests.host.pdf_files import at, listing, pdf
from tinyjuice import InputError
from tinyjuice.code.documents import sections
from tinyjuice_mcp.documents.pdf import pdf_text

SENTENCE = "The worker takes a job from its queue and runs it to the end."
CODE = """def retry(job):
    # wait longer each time
    for attempt in range(3):
        sleep(2 ** attempt)    # seconds

        if job.run():
            return True"""


def prose(y, count=4):
    return [at(y - 12 * n, SENTENCE) for n in range(count)]


def titles(text):
    lines = text.split("\n")
    return [lines[each.first] for each in sections(lines)]


def test_code_keeps_its_spacing_and_a_comment_is_no_heading():
    text = pdf_text(pdf([*prose(700), *listing(640, CODE, x=100), at(500, "# of jobs"), at(488, "====")]))
    assert f"\n```\n{CODE}\n```\n" in text and titles(text) == []


def test_a_listing_keeps_its_margin_over_a_page_break():
    text = pdf_text(pdf([*prose(700), *listing(640, "if ready:\n    start()")], listing(700, "    wait()\n    stop()")))
    assert "[page 2]\n\n```\n    wait()\n    stop()\n```" in text


def test_a_numbered_listing_in_fixed_columns_gains_no_spaces():
    """As LaTeX's listings set it: each token in the middle of cells that are wider than its glyphs."""

    def row(number, *tokens):
        y, placed, column = 700 - 12 * number, [], 0
        for token in tokens:
            placed += [at(y, token, "code", x=100 + 6.8 * column + 0.4 * len(token))] * bool(token.strip())
            column += len(token)
        return [at(y, str(number), size=6, x=80), *placed]

    page = [*row(1, "if", " ", "job", ".", "ok", ":"), *row(2), *row(3, "    ", "run", "(", "job", ")")]
    assert "```\n1  if job.ok:\n2\n3      run(job)\n```" in pdf_text(pdf(page))


def test_a_hyphen_goes_only_where_it_broke_a_word():
    lines = ["A read-only job has a retry pol-", "icy, and it stays read-", "only to the end."]
    text = pdf_text(pdf([*lines, *listing(600, "run --dry-\nrun --all")]))
    assert "retry policy, and it stays read-only to" in text and "run --dry-\nrun --all" in text


def test_headings_come_from_the_type():
    first = [at(720, "Handbook", size=20), at(690, "Retries and", size=14), at(674, "back-off", size=14), *prose(650)]
    second = [at(720, "Limits", "bold"), *prose(700), at(600, "Never do this.", "bold"), at(560, "Queues", size=14)]
    assert titles(pdf_text(pdf(first, second))) == ["# Handbook", "## Retries and back-off", "### Limits", "## Queues"]


def test_bookmarks_win_over_the_type_and_are_put_in_where_the_page_lacks_them():
    first = [at(720, "A large quotation", size=20), at(690, "2.1 Retries"), *prose(670), at(500, "Last words")]
    marks = [("Retries", 0, 700), ("Unspelled", 0, 510), ("Queues", 0, 40)]
    text = pdf_text(pdf(first, [at(720, "Queues"), *prose(700)], bookmarks=marks))
    assert titles(text) == ["# 2.1 Retries", "# Unspelled", "# Queues"]
    assert "# Unspelled\n\nLast words\n\n[page 2]\n\n# Queues\n\nThe worker" in text


def test_running_lines_go_but_what_only_counts_up_stays():
    pages = [[at(760, "Handbook"), *prose(700), at(40, f"Page {n} of 4")] for n in range(1, 5)]
    text = pdf_text(pdf(*pages))
    assert (text.count("Handbook"), text.count("of 4"), text.count(SENTENCE)) == (1, 1, 16)
    steps = pdf_text(pdf(*([at(760, f"Step {n}"), *prose(700), at(400, "Done")] for n in range(1, 5))))
    assert re.findall(r"Step \d|Done", steps) == [word for n in range(1, 5) for word in (f"Step {n}", "Done")]


def test_a_page_without_text_says_so():
    assert pdf_text(pdf(["Cover"], [])) == "[page 1]\n\nCover\n\n[page 2: no text]\n"


@pytest.mark.parametrize("form", [b"AcroForm", b"LostForm"])
def test_a_filled_form_and_comments_are_read(form):
    annotations = [
        "/Subtype/Widget/FT/Tx/T(f1)/TU(Queue name)/V(nightly)",
        "/Subtype/Widget/FT/Tx/T(retries)/V(3)",
        "/Subtype/Widget/FT/Tx/T(blank)",
        "/Subtype/Widget/FT/Btn/T(urgent)/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R>>>>",
        "/Subtype/Widget/FT/Btn/T(paused)/V/Off/AS/Off",
        "/Subtype/Highlight/Contents(Too low.\\n# Raise it)",
        "/Subtype/Link/Contents(A link)",
    ]
    assert pdf_text(pdf(["Request"], ["End"], annotations=annotations).replace(b"AcroForm", form)) == (
        "[page 1]\n\nRequest\n\n[form field] Queue name: nightly\n[form field] retries: 3\n[form field] urgent: Yes\n"
        "[comment] Too low. # Raise it\n\n[page 2]\n\nEnd\n"
    )


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"%PDF-1.4 cut", "damaged.*qpdf"), (pdf([]), "scanned.*ocrmypdf"), (pdf(["a"], trailer=LOCK), "password.*qpdf")],
    ids=["damaged", "scanned", "locked"],
)
def test_what_cannot_be_read_has_a_next_step(data, words):
    with pytest.raises(InputError, match=words):
        pdf_text(data)
