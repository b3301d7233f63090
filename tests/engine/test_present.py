"""The three results of the one road: whole, partial and unstored."""

import pytest

from tinyjuice import MemoryStore, StoreError, parse_footer
from tinyjuice.errors import DeclinedError
from tinyjuice.text.source import Source
from tinyjuice.views.budget import Budget
from tinyjuice.views.presenting import Subject, Unstored, present
from tinyjuice.views.selection import Selection, line_span

TEXT = "".join(f"row {number} of the table\n" for number in range(1, 301))
SUBJECT = Subject(TEXT, "rows", "first rows")
BUDGETS = [Budget(200), Budget(900, "chars")]


def rows(count=300):
    source = Source(TEXT)
    return Selection(source, [line_span(source, index, score=-index) for index in range(count)])


def full_store():
    return MemoryStore(max_bytes=1)


def test_text_that_fits_comes_whole_and_needs_no_store():
    result = present(rows(), Budget(5000), full_store(), SUBJECT)
    assert (result.text, result.lossy, result.report.warning) == (TEXT, False, "")


def test_what_no_span_covers_is_left_out_whatever_the_budget():
    store = MemoryStore()
    result = present(rows(2), Budget(5000), store, SUBJECT)
    assert result.body.splitlines()[1:] == ["row 1 of the table", "row 2 of the table", "[... 3-300]"]
    assert store.get(result.token).text == TEXT


def test_a_view_that_saves_too_little_is_declined_and_stores_nothing():
    with pytest.raises(DeclinedError, match="saves under 15%"):
        present(rows(280), Budget(5000), full_store(), SUBJECT, instead_of=TEXT, min_saving=0.15)


def test_a_caller_that_has_the_text_is_told_that_the_store_failed():
    with pytest.raises(StoreError):
        present(rows(), Budget(200), full_store(), SUBJECT)


@pytest.mark.parametrize("budget", BUDGETS)
@pytest.mark.parametrize(("shows", "is_at_that_end"), [("start", TEXT.startswith), ("end", TEXT.endswith)])
def test_an_unstored_page_is_whole_lines_from_one_end(budget, shows, is_at_that_end):
    result = present(rows(), budget, full_store(), SUBJECT, unstored=Unstored(shows, "Ask for less."))
    assert result.body.startswith("row ") and result.body.endswith("table\n") and is_at_that_end(result.body)
    assert budget.fits(result.text) and not budget.share(0.8).fits(result.text)
    assert result.footer.endswith(
        f" {len(result.body)} of {len(TEXT)} characters. Ask for less. "
        "There is no token, because the text is larger than the whole store]"
    )


def test_unstored_spans_name_no_token_and_no_range():
    result = present(rows(2), Budget(200), full_store(), SUBJECT, unstored=Unstored("spans", "Ask for less."))
    assert result.body.splitlines()[-2:] == ["row 2 of the table", "[...]"]
    assert parse_footer(result.text) is None and "Ask for less." in result.footer
