"""Reading the tables that programs print. Those that are not in fixtures/ are written in the tools' layouts."""

import json
import re
from itertools import zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.compressors.data_helpers import FIXTURES, content, gaps, request, sample
from tinyjuice.compressors import csv
from tinyjuice.compressors.table import COMPRESSOR
from tinyjuice.compressors.table.finding import find_tables
from tinyjuice.shell.catalogue import Catalogue

STYLES = {path.stem: path.read_text(encoding="utf-8") for path in sorted((FIXTURES / "tables").glob("*.txt"))}
HEADLESS = ("psql-t", "mysql-N")
EVERYTHING = sample("table/kubectl-all.txt")
PODS = EVERYTHING.partition("\n\n")[0] + "\n"


def tables(text, command=""):
    """Each table's names, then its rows."""
    found = find_tables(request(text, rule=Catalogue().match(tuple(command.split())) if command else None))
    return [[rows.names, *rows.records(0, len(rows.starts) - 1)] for rows in found or []]


def aligned(rows, width=len):
    widths = [max(map(width, column)) + 3 for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)] for row in rows)
    return "".join("".join(row).rstrip() + "\n" for row in padded)


def boxed(rows, between):
    rule = "+" + ("-" * 12 + "+") * len(rows[0]) + "\n"
    header, *body = (
        "".join(
            "| " + " | ".join(f"{part:<10}" for part in parts) + " |\n"
            for parts in zip_longest(*(cell.split("\n") for cell in row), fillvalue="")
        )
        for row in rows
    )
    return rule + header + rule + (rule if between else "").join(body) + rule


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_same_records(style):
    ((names, *rows),) = tables(STYLES[style], "psql" if style in HEADLESS else "")
    assert [row[-6] for row in rows] == ["1", "2", "3", "11", "23", "31", "37", "44"]
    assert rows[4][-5:-3] == ["customer-23", "chargeback"]
    notes = [row[-1].replace("\\n", "\n") for row in rows if row[-1] not in ("", "NULL")]
    assert notes == ["left | right", "ring twice\nthen wait", "東京の倉庫"]
    assert names[-1].split()[0] == ("(6)" if style in HEADLESS else "note")


@pytest.mark.parametrize("style", sorted(STYLES.keys() - HEADLESS))
def test_output_as_people_save_it(style):
    text = STYLES[style]
    coloured = "".join(f"\x1b[1m{line}\x1b[0m\n" for line in text.splitlines())
    for saved in ("\ufeff" + text, text.replace("\n", "\r\n"), text.rstrip("\n"), coloured, f"NOTICE: hi\n{text}"):
        assert tables(saved) == tables(text)


@pytest.mark.parametrize("style", sorted(STYLES.keys() - {*HEADLESS, "sqlite-line"}))  # nothing parts its queries
def test_two_queries_are_two_tables(style):
    assert tables(STYLES[style] * 2) == tables(STYLES[style]) * 2


@pytest.mark.parametrize("style", STYLES)
def test_text_that_is_cut_anywhere_is_read_or_refused(style):
    text = STYLES[style]
    for stop in range(0, len(text), 7):
        assert all(len(table) <= 9 for table in tables(text[:stop], "psql"))


DOCKER = [
    ["CONTAINER ID", "IMAGE", "COMMAND", "CREATED", "STATUS", "PORTS", "NAMES"],
    *([f"4c01db0b339{n}", "web:1.2", '"run -g x"', "2 days ago", f"Up {n} hours", "", f"web_{n}"] for n in range(5)),
    ["d7886598dbe2", "db:16", '"start"', "About an hour ago", "Exited (1) 5 minutes ago", "80/tcp, 81/tcp", "db"],
]
EVENTS = [["LAST SEEN", "TYPE", "MESSAGE"], *([f"{n}m", "Normal", f"Pulled image {n}:  in 2s"] for n in range(5))]
GERMAN = [["Dienst", "Größe", "Zuletzt geändert"], *([f"lager-{n}", f"{n},5G", "vor 2 Tagen"] for n in range(5))]
JAPANESE = [
    ["名前", "状態", "備考", "回数"],
    *([f"倉庫{'東' * n}", "実行中", "あ" * (n % 2), str(n)] for n in range(6)),
]


@pytest.mark.parametrize("rows", [DOCKER, EVENTS, GERMAN, JAPANESE], ids=lambda rows: rows[0][0])
@pytest.mark.parametrize(
    "width", [len, lambda cell: len(cell) + sum(c > "\u3000" for c in cell)], ids=["len", "screen"]
)
def test_aligned_columns(rows, width):
    assert tables(aligned(rows, width)) == [rows]


def test_numbers_that_push_their_row_aside_and_a_last_column_of_free_text():
    text = "USER         PID %CPU    VSZ   RSS TTY      COMMAND\n"
    for n in range(12):
        text += f"app      {n:>7}  0.{n % 10} {10 ** (n % 9):>6} {7**n:>5} ?        worker --queue  {n}\n"
    ((names, *rows),) = tables(text + "ps: the list of processes changed while it was read\n")
    assert names == ["USER", "PID", "%CPU", "VSZ", "RSS", "TTY", "COMMAND"]
    assert (len(rows), rows[8]) == (12, ["app", "8", "0.8", "100000000", "5764801", "?", "worker --queue  8"])


def test_one_space_may_part_two_columns_or_the_words_of_a_name():
    text = "Filesystem  Size  Used Avail Use% Mounted on\n" + "tmpfs        24G     0   24G   0% /run/a\n" * 5
    assert tables(text)[0][0] == ["Filesystem", "Size", "Used", "Avail", "Use%", "Mounted on"]


def test_rows_that_are_aligned_anew_or_masked_stay_in_their_columns():
    shifted = PODS.replace("pod/search-356a192b79-0716d", "[REDACTED]").replace("-0a57c ", "-0a57c-longer-than-all ")
    assert [row[1:] for row in tables(shifted)[0]] == [row[1:] for row in tables(PODS)[0]]


@pytest.mark.parametrize("between", ["\n\n", "\n", "\n== next ==\n"])
def test_each_row_stays_under_its_own_header(between):
    found = tables(EVERYTHING.replace("\n\n", between))
    assert [(table[0][1], len(table) - 1) for table in found] == [("READY", 60), ("TYPE", 5), ("DESIRED", 5)]


def test_a_warning_among_the_rows_is_kept_and_not_counted(engine):
    warning = "W0301 throttling the requests of this client for 1.2s"
    lines = PODS.split("\n")
    result = engine.compact("\n".join([*lines[:9], warning, *lines[9:]]), max_tokens=600)
    assert content(result)[0] == "[60 rows]"
    assert warning in result.body


def test_a_total_under_a_rule_is_no_row():
    text = "Name    Stmts   Miss\n" + "-" * 20 + "\n" + "".join(f"m{n:<3}      {n:>3}      0\n" for n in range(40))
    assert len(tables(text + "-" * 20 + "\nTOTAL     780      0\n")[0]) == 41


def test_a_row_with_an_empty_first_cell_is_a_row():
    rows = [["" if n % 2 else "eu", f"host-{n}", "up"] for n in range(8)]
    assert tables(boxed([["zone", "host", "state"], *rows], between=False))[0][1:] == rows


def test_markdown_need_not_line_up():
    text = "| a | b |\n|---|:-:|\n" + "".join(f"| {'x' * n} | {n} \\| 1 |\n" for n in range(1, 6))
    assert tables(text)[0][-1] == ["xxxxx", "5 \\| 1"]


def test_rows_with_no_header_need_a_command_that_prints_tables():
    rows = PODS.partition("\n")[2]
    assert tables(rows, "kubectl get pods --no-headers")[0][1:] == tables(PODS)[0][1:]
    assert tables(rows) == []


COVERAGE = "Name    Stmts   Miss\n" + "-" * 20 + "\n" + "".join(f"m{n:<3}      {n:>3}      0\n" for n in range(90))
BUILD = "".join(f"Compiling unit {n} of the project\n" for n in range(100))


@pytest.mark.parametrize(
    "text",
    [
        *(
            "".join(line.format(n=n, name="abcdefg"[n % 7] * 5) + "\n" for n in range(60))
            for line in [
                "2026-03-02 10:00:{n:02}  INFO   worker  started {n}",
                "INFO   {name}   started",
                "test_{name}_{n:02}      PASSED   [{n:>3}%]",
                "ok      example.com/pkg{n:02}    0.{n}s",
                "-rw-r--r--  1 app  app  {n:>4} Mar  2 10:00 {name}",
                "web-1  | listening on {n}",
                "{name}:   {n}",
                "We met.  Then we talked about {name}.  It was late.",
                "{n} | {name} | x\n---",
            ]
        ),
        COVERAGE + "=== 12 passed in 0.3s ===\n",
        BUILD + PODS,
        PODS + BUILD,
        "A paragraph of the report, which says far more than its table does. " * 20
        + "\n\n"
        + STYLES["sqlite-markdown"],
    ],
    ids=lambda text: text[:20],
)
def test_lookalikes(text):
    assert tables(text) == []


def test_a_view_keeps_the_text_around_its_tables_and_counts_what_it_omits(engine):
    result = engine.compact(sample("table/psql-two.txt"), max_tokens=600)
    lines = content(result)
    assert lines[:4] == ["Timing is on.", "[60 rows]", "every row: region=eu-west", "id|customer|state|amount|note"]
    assert {"(60 rows)", 'ERROR:  column "nope" does not exist', "chargeback|1"} <= set(lines)
    assert lines.index("state|count") == lines.index("chargeback|1") - 1
    assert gaps(engine, result)
    assert all(int(reason.split()[0]) == text.count("customer-") for text, reason in gaps(engine, result))


def test_a_table_brings_its_title_however_many_there_are(engine):
    rows = [["NAME", "STATE", "PORT"], *([f"job-{n}", "ready", str(n)] for n in range(30))]
    text = "".join(f"== cluster {n} of all the clusters ==\n{aligned(rows)}\n" for n in range(40))
    above = engine.compact(text.replace("job-7    ready", "job-7    crash", 21), max_tokens=700).body.split("[30 rows]")
    assert len(above) > 2
    assert all(part.rstrip().endswith("clusters ==") for part in above[:-1])


def test_a_centred_title_loses_its_padding(engine):
    assert content(engine.compact("Pods".center(900) + "\n" + PODS, max_tokens=500))[:2] == ["Pods", "[60 rows]"]


def test_a_table_that_fits_stays_as_it_is(engine):
    assert engine.compact(STYLES["mysql"]).text == STYLES["mysql"]


def read_back(view):
    def cells(line, name=""):
        found = re.findall(rf'\|({name})("(?:[^"\\]|\\.)*"(?=\||$)|[^|]*)', f"|{line}")
        return [(key[:-1], json.loads(cell) if re.match(r'".*[|\\]', cell) else cell) for key, cell in found]

    _, *lines = view.splitlines()
    constants = dict(cells(lines.pop(0).removeprefix("every row: "), r"\w+=")) if "every row: " in view else {}
    names, *rows = ([cell for _, cell in cells(line)] for line in lines)
    return [constants | dict(zip(names, row, strict=True)) for row in rows]


cell = st.sampled_from(["", "a", "1.10", "a | b", '"', '"run"', 'say "x"', "two\nlines", "C:\\new", "東京"])


@given(st.lists(st.tuples(cell, cell), min_size=5, max_size=12), cell)
def test_unpadding_has_an_inverse(pairs, constant):
    rows = [{"id": str(n), "left": a, "zone": constant, "right": b} for n, (a, b) in enumerate(pairs)]
    text = boxed([list(rows[0]), *(row.values() for row in rows)], between=True)
    assert read_back(COMPRESSOR.reformat.apply(request(text, max_tokens=10))) == rows


def test_a_table_that_fits_without_its_padding_loses_no_row(engine):
    result = engine.compact(sample("table/sqlite-box.txt"), max_tokens=900)
    assert (result.lossy, len(read_back(result.text))) == (False, 60)


def test_the_csv_reader_takes_no_border_for_a_delimiter_and_no_rule_for_a_row(engine):
    assert not any(csv.COMPRESSOR.detect(request(STYLES[style])) for style in ("psql-1-ascii", "sqlite-markdown"))
    header, _, rows = sample("csv/orders.csv").partition("\n")
    underlined = "\n".join([header, re.sub("[^,]", "-", header), rows])
    assert content(engine.compact(underlined, max_tokens=400))[0] == "[110 rows]"


@pytest.mark.parametrize(
    ("header", "line", "names", "cells"),
    [
        (
            "NAME     \tREVISION\tSTATUS  \tAPP VERSION\n",
            "bed {n:<5}\t{n:<8}\tdeployed\t           ",
            ["NAME", "REVISION", "STATUS", "APP VERSION"],
            ["bed 7", "7", "deployed", ""],
        ),
        (
            "Desired=Unknown/Install\n| Status=Not/Inst\n|/ Err?=(none)\n||/ Name     Version Description\n"
            "+++-========-=======-===========\n",
            "ii  lib{n:<5} 1.{n:<5} a  small library",
            ['"||/"', "Name", "Version", "Description"],
            ["ii", "lib7", "1.7", "a  small library"],
        ),
        (
            "  PID USER     S  %CPU COMMAND\n",
            "{n:>5} app      S   0.0 worker",
            ["PID", "USER", "S", "%CPU", "COMMAND"],
            ["7", "app", "S", "0.0", "worker"],
        ),
        (
            "Dateisystem   Größe Benutzt Eingehängt auf\n",
            "/dev/vd{n:<6} 100G  {n:<7} /srv/datenbank",
            ["Dateisystem", "Größe", "Benutzt", "Eingehängt auf"],
            ["/dev/vd7", "100G", "7", "/srv/datenbank"],
        ),
    ],
    ids=["helm", "dpkg", "top", "one-space"],
)
def test_other_layouts(header, line, names, cells):
    ((found, *rows),) = tables(header + "".join(line.format(n=n) + "\n" for n in range(40)))
    assert (found, len(rows), rows[7]) == (names, 40, cells)


def test_a_full_disk_is_shown_though_it_is_no_outlier(engine):
    rows = [[f"/dev/vd{n}", "100%" if n == 190 else f"{10 + n * 7 % 75}%", f"/srv/{n}"] for n in range(400)]
    assert "/dev/vd190|100%" in engine.compact(aligned([["Filesystem", "Use%", "Path"], *rows]), max_tokens=400).body
