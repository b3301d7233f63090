import csv
import io
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.engine.compressors.data_helpers import content, gaps, request, sample
from tests.engine.compressors.inverses import restore_csv
from tinyjuice.compressors.csv import COMPRESSOR

ORDERS = sample("csv/orders.csv")
LONG = ORDERS + ORDERS.partition("\n")[2] * 9  # its view leaves room, so a token more or less changes nothing


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def records(text, **dialect):
    return list(csv.reader(io.StringIO(text), **dialect))


def test_notable_rows_are_kept_and_the_rest_counted_and_retrievable(engine):
    result = engine.compact(ORDERS, max_tokens=400, query="1093")
    assert content(result)[:3] == ["[110 rows]", "every row: region=eu-west", "order,date,city,amount,status,note"]
    assert all(part in result.body for part in ['failed,"card declined, twice"', ",18250.00,", "\n1093,", "\n1109,"])
    omitted = []
    for text, reason in gaps(engine, result):
        assert reason.split()[0] == str(len(records(text)))
        omitted += records(text)
    assert omitted == [row for row in records(ORDERS)[1:] if f"\n{row[0]}," not in result.body]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + LONG,
        LONG.replace("\n", "\r\n"),
        LONG.replace("\n", "\r"),
        re.sub(r",(?! twice)", ", ", LONG),
        re.sub(r'(?<!"door B"")\n', ",\n", LONG),
        LONG.rstrip(),
        LONG.replace("\n1050", "\n\n,,,,,,\n1050") + "\n\n",
        written(records(LONG), quoting=csv.QUOTE_ALL),
    ],
    ids=["bom", "crlf", "cr", "padded", "trailing delimiter", "no final newline", "empty rows", "all quoted"],
)
def test_files_as_people_save_them(engine, saved):
    assert content(engine.compact(saved)) == content(engine.compact(LONG))


@pytest.mark.parametrize("title", ["Orders, March\n\n", "Orders,,,,,,\n,,,,,,\n", "# exported\n"])
def test_a_title_is_kept_above_the_header(engine, title):
    lines, clean = (content(engine.compact(text)) for text in (title + LONG, LONG))
    assert (lines[0], lines[-len(clean) :]) == (title.split("\n")[0], clean)


@pytest.mark.parametrize("delimiter", ";\t|")
def test_other_delimiters_and_decimal_commas(engine, delimiter):
    text = written([[cell.replace(".", ",") for cell in row] for row in records(ORDERS)], delimiter=delimiter)
    body = engine.compact(text, max_tokens=400).body
    assert f"{delimiter}18250,00{delimiter}" in body
    assert f"failed{delimiter}card declined, twice" in body


def test_an_http_failure_and_stderr_are_kept(engine):
    body = engine.compact(sample("csv/timings.tsv"), max_tokens=300, stderr="export: lost the connection").body
    assert "\t503\t" in body
    assert body.endswith("export: lost the connection")


def test_dates_with_slashes_are_not_paths_and_a_closing_line_is_no_row(engine):
    lines = content(engine.compact(ORDERS.replace("2026-03-", "2026/03/") + "export aborted\n", max_tokens=400))
    assert (lines[0], lines[-1]) == ("[110 rows]", "export aborted")


def test_a_word_among_numbers_is_notable(engine):
    text = "id,ms\n" + "".join(f"{n},{'N/A' if n == 2500 else n % 97}\n" for n in range(5000))
    assert "\n2500,N/A\n" in engine.compact(text).body


def test_a_ragged_row_is_notable(engine):
    assert "\nlost sync here" in engine.compact(ORDERS.replace("\n1080", "\nlost sync here\n1080"), max_tokens=400).body


def test_a_huge_cell_is_cut_and_marked(engine):
    result = engine.compact(ORDERS.replace("card declined, twice", "card, " * 40_000), max_tokens=600)
    assert "\n1045," in result.body
    assert any("card, " * 40_000 in text for text, _ in gaps(engine, result))


def test_a_named_file_needs_no_header(engine):
    result = engine.compact(ORDERS.partition("\n")[2], arguments={"path": "ORDERS.CSV"}, max_tokens=400)
    assert content(result)[0] == "[110 rows]"


cells = st.sampled_from(["", "a", "1.10", "a,b", "a;b", '"', 'say "x"', "two\nlines", " x", "é"])


@given(st.lists(st.tuples(cells, cells), min_size=5, max_size=12), cells, st.sampled_from(",;\t"))
def test_hoisting_constants_has_an_inverse(pairs, constant, delimiter):
    assume("\n" not in constant and pairs[0] != ("two\nlines",) * 2 and len(set(pairs)) > 3)
    rows = [["id", "left", "zone", "right"], *([str(n), a, constant, b] for n, (a, b) in enumerate(pairs))]
    view = COMPRESSOR.reformat.apply(request(written(rows, delimiter=delimiter)))
    assert f"every row: zone={constant} (column 3)\n" in view
    assert records(restore_csv(view), delimiter=delimiter) == rows


def test_a_wide_table_keeps_its_first_column_and_the_one_asked_for(engine):
    names = ["sample", *(f"gene_{n}" for n in range(600))]
    text = written([names, *([f"s{row}", *((row + n) % 97 for n in range(600))] for row in range(50))])
    lines = content(engine.compact(text, max_tokens=500, query="gene_411"))
    header, first = (line.partition(" ")[0].split(",") for line in lines[2:4])
    assert (header[0], first[0], header[-1]) == ("sample", "s0", "gene_411")


def test_one_endless_line_is_no_table(engine):
    assert engine.compact("a," * 20_000 + "\nb,c\n", arguments={"path": "a.csv"}).report.kind != "csv"


def test_a_first_column_that_is_mostly_empty_is_still_a_column(engine):
    result = engine.compact(written(record[::-1] for record in records(ORDERS)), max_tokens=400)
    assert content(result)[0] == "[110 rows]"
    assert '"card declined, twice",failed' in result.body
