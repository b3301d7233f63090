"""A line never appears under the wrong owner, whatever the kind of text and whichever lines are kept.

Each layout writes groups of items. A group has a name, and each item a word that is found nowhere else, so the view
alone says whose every kept item seems to be.
"""

import json
import random
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tinyjuice import Engine, MemoryStore, Session
from tinyjuice.compressors.transforms import Compressor, Offload, no_bloat
from tinyjuice.text.headings import Headings
from tinyjuice.text.source import Source
from tinyjuice.views.selection import Selection, line_span

NAME_OR_ITEM = re.compile(r"\b(owner|item)([a-z]{2})([a-z]{2})?(?![a-z])")
MESSAGES = ["is ready", "took 12 ms", "was skipped today", "error: cannot open it", "warning: unused", "failed twice"]


def letters(number):
    return chr(97 + number // 26) + chr(97 + number % 26)


def groups(seed):
    rng = random.Random(seed)
    return [
        (
            f"owner{letters(group)}",
            [
                f"item{letters(group)}{letters(item)} {rng.choices(MESSAGES, [30, 30, 30, 1, 1, 1])[0]}"
                for item in range(rng.randint(5, 40))
            ],
        )
        for group in range(rng.randint(12, 30))
    ]


def flat(title, row="{}", end="", opening=""):
    def write(found):
        return opening + "".join(
            title.replace("NAME", name) + "\n" + "".join(row.replace("{}", item) + "\n" for item in items) + end
            for name, items in found
        )

    return write


def unified(header):
    def write(found):
        return "".join(
            header.replace("NAME", name)
            + "".join(
                f"@@ -{at * 20 + 1},2 +{at * 20 + 1},2 @@\n-old = {at}\n+value = '{item}'\n     pass\n"
                for at, item in enumerate(items)
            )
            for name, items in found
        )

    return write


def in_a_log(write):
    steps = "".join(f"step {number} of the build is done\n" for number in range(300))
    return lambda found: f"{steps}\n{write(found)}\n{steps}"


def as_json(found):
    return json.dumps({name: {item.split()[0]: item for item in items} for name, items in found}, indent=2)


def as_json_records(found):
    return json.dumps([{"kind": "job", "name": name, "notes": items} for name, items in found], indent=2)


DIFFS = {
    "git": unified("diff --git a/NAME.py b/NAME.py\nindex 1a2b3c4..5d6e7f8 100644\n--- a/NAME.py\n+++ b/NAME.py\n"),
    "plain": unified("--- a/NAME.py\n+++ b/NAME.py\n"),
    "deleted": unified("--- a/NAME.py\n+++ /dev/null\n"),
    "recursive": unified(
        "diff -ru old/NAME.py new/NAME.py\n--- old/NAME.py\t2026-01-05\n+++ new/NAME.py\t2026-01-06\n"
    ),
    "subversion": unified(f"Index: NAME.py\n{'=' * 67}\n--- NAME.py\t(revision 4)\n+++ NAME.py\t(working copy)\n"),
    "normal": flat("diff -r old/NAME.py new/NAME.py", "7c7\n< old\n---\n> {}"),
    "context": flat(
        "*** old/NAME.py\t2026-01-05\n--- new/NAME.py\t2026-01-06",
        "***************\n*** 7 ****\n! old\n--- 7 ----\n! {}",
    ),
}
RECURRING_TITLES = ["=== NAME", "### NAME", "NAME:", "▶ NAME", "【NAME】", "[NAME]", "Entering 'NAME'", "srv-NAME"]
LAYOUTS = {
    "indented": flat("NAME", "  {}"),
    "tabs": flat("suite NAME", "\t{}"),
    "nested": flat("NAME:\n  checks:", "    - {}"),
    "flush list": flat("NAME:", "- {}"),
    "label": flat("NAME:", end="\n"),
    "paragraph": flat("Prüfe NAME", "Datei {}", end="\n"),
    "banner": flat("________ NAME ________"),
    "equals": flat("== NAME =="),
    "tail": flat("==> NAME.log <==", end="\n"),
    "underlined": flat("NAME\n=======", end="\n"),
    "task": flat("TASK [NAME] *********************", "ok: [web] => {}", end="\n"),
    "module": flat("************* Module NAME"),
    "test": flat("=== RUN   Test_ NAME", end="--- PASS: Test (0.00s)\n"),
    "step": flat("$ make NAME"),
    "group": flat("##[group]NAME", end="##[endgroup]\n"),
    "gutter": flat("[info] NAME:", "[info] - {}"),
    "caption": flat("  # NAME will change\n-/+ resource {", "      ~ {}\n", end="    }\n\n", opening="Plan:\n\n"),
    "stanza": flat("Name:     NAME", "Note:     {}", end="\n"),
    **{f"title {title}": flat(title) for title in RECURRING_TITLES},
    "flat records": flat("Interface: NAME", "Note: {}", end="\n"),
    "loop of runs": flat(
        "=== package NAME ===\n" + " test session starts ".center(80, "="), end="=== 3 passed in 0.1s ===\n"
    ),
    "interrupted": flat("  NAME\n    checks\n      ok\nWarning: a call is deprecated", "      {}", opening="Suites\n"),
    "ini": flat("[NAME]", "note = {}", end="\n"),
    "markdown": flat("## NAME\n", "The check of the {} and nobody has looked into it since.\n", opening="# Report\n\n"),
    "html": flat("<h2>NAME</h2>", "<p>The check of the {} and nobody has looked.</p>", opening="<!doctype html><body>"),
    "yaml list": flat(
        "- kind: Job\n  metadata:\n    name: NAME\n  status:\n    notes:", "    - {}", opening="items:\n"
    ),
    "yaml documents": flat("---\nkind: Job\nmetadata:\n  name: NAME\nnotes:", "- {}"),
    "xml": flat("  <job>\n    <name>NAME</name>", "    <note>{}</note>", end="  </job>\n", opening="<jobs>\n"),
    "json": as_json,
    "json records": as_json_records,
    "search": flat("src/NAME.py", "12:    note = '{}'", end="\n"),
    "folders": flat("./NAME:", "{}.txt", end="\n"),
    **{f"{style} diff": write for style, write in DIFFS.items()},
    **{f"{style} diff in a log": in_a_log(write) for style, write in DIFFS.items()},
}
LAYOUTS |= {f"{name} in a log": in_a_log(LAYOUTS[name]) for name in ("yaml list", "xml", "json records")}

UNSHRUNK = [Phase.generate]  # a smaller seed is no simpler


def misplaced(view):
    """The items in a view whose nearest name above is not that of their own group."""
    owner, wrong = None, []
    for kind, group, item in NAME_OR_ITEM.findall(view):
        if kind == "owner":
            owner = group
        elif group != owner:
            wrong.append(f"item{group}{item} under {owner}")
    return wrong


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=settings().max_examples // 10, phases=UNSHRUNK)
@given(seed=st.integers(0, 999), budget=st.integers(200, 2000), query=st.sampled_from(["", "error", "itemafab"]))
def test_every_kept_line_is_under_its_own_heading(layout, seed, budget, query):
    result = Engine(MemoryStore()).compact(LAYOUTS[layout](groups(seed)), max_tokens=budget, query=query)
    assert not result.report.warning
    assert not misplaced(result.body)


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name not in ("html", "gutter")])  # read by their kinds
@settings(max_examples=settings().max_examples // 20, phases=UNSHRUNK)
@given(seed=st.integers(0, 999), budget=st.integers(300, 1200))
def test_the_chooser_places_the_lines_of_a_compressor_that_knows_no_headings(layout, seed, budget):
    def any_lines(request):
        rng, lines = random.Random(seed), range(len(request.source.lines))
        return Selection(request.source, [line_span(request.source, index, score=rng.random()) for index in lines])

    careless = Compressor("log", lambda _: True, Offload("any", no_bloat, any_lines))
    text = LAYOUTS[layout](groups(seed))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tinyjuice.compressors.detect", lambda _: careless)
        result = Engine(MemoryStore()).compact(text, max_tokens=budget)
    assert result.lossy
    assert not misplaced(result.body)


def test_the_check_finds_a_line_under_another_name():
    assert misplaced("owneraa\n  itemaaab\n[... 3-9]\n  itemabac\n") == ["itemabac under aa"]


@pytest.mark.parametrize("colour", ["{}", "\x1b[1m{}\x1b[0m", "2026-01-05T10:00:00.1234567Z {}", "{}\r"])
def test_a_heading_is_found_and_shown_without_colour_or_a_timestamp(engine, colour):
    lines = LAYOUTS["indented"](groups(1)).splitlines()
    view = engine.compact("".join(colour.format(line) + "\n" for line in lines), max_tokens=400, exit_code=1).body
    assert "error: cannot open it" in view
    assert not misplaced(view)
    assert "\x1b" not in view


def test_a_long_heading_is_shown_by_its_start(engine):
    text = flat("NAME" + " --flag" * 200, "  {}")(groups(1))
    view = engine.compact(text, max_tokens=600, query="itemafab").body
    assert "itemafab" in view
    assert not misplaced(view)


def test_a_rerun_shows_what_changed_under_its_own_heading(engine):
    session, found = Session(engine), groups(3)[:5]
    session.compact(LAYOUTS["indented"](found), command="./check")
    found[3][1][2] = "itemadac has changed"
    view = session.compact(LAYOUTS["indented"](found), command="./check").body
    assert "shown before" in view
    assert "itemadac has changed" in view
    assert not misplaced(view)


def headings_of(text, line):
    lines = text.split("\n")
    return {lines[index] for index in Headings(Source(text)).with_all([lines.index(line)])} - {line}


def test_a_record_is_known_by_its_own_key_and_not_a_part_s():
    text = "items:\n- kind: Pod\n  ports:\n  - name: http\n  metadata:\n    name: web\n  status:\n    phase: Failed\n"
    expected = {"items:", "- kind: Pod", "  metadata:", "    name: web", "  status:"}
    assert headings_of(text, "    phase: Failed") == expected


def test_a_title_ends_where_its_section_does():
    text = "$ ls\n$ make\n=== RUN   TestA\nlogged\n--- PASS: TestA\nafter\ndiff -u a b\n@@ -1 +1 @@\n-x\n+y\nlast\n"
    assert headings_of(text, "logged") == {"$ make", "=== RUN   TestA"}
    assert headings_of(text, "+y") == {"$ make", "diff -u a b", "@@ -1 +1 @@"}
    assert headings_of(text, "after") == headings_of(text, "last") == {"$ make"}


def test_a_line_that_opens_with_its_file_needs_no_heading():
    assert headings_of("src/a.py\n  src/a.py:3: unused\n", "  src/a.py:3: unused") == set()


def test_a_line_that_closes_each_section_is_no_title():
    text = "".join(f"Datei {n} kopiert\n" * 3 + f"Summe {n} Dateien\n" for n in range(9)) + "Datei last\n"
    assert headings_of(text, "Datei last") == set()


def test_masked_values_are_no_titles():
    assert headings_of("AWS_KEY=set to ***\nDB_URL=set to ***\nerror: no\n", "error: no") == set()


def test_a_query_prefers_the_line_whose_headings_match_it_too(engine):
    text = "".join(f"{name}:\n  public = false\n" + "  spare = 1\n" * 9 for name, _ in groups(1) * 4)
    assert "owneraf:\n  public = false" in engine.compact(text, query="owneraf public", max_tokens=200).body


@pytest.mark.parametrize("layout", ["label", "flush list", "caption", "ini", "yaml documents", "title NAME:"])
def test_spaces_at_the_ends_of_lines_hide_no_heading(layout):
    text = LAYOUTS[layout](groups(1))
    item = next(line for line in text.split("\n") if "itemafab" in line)
    assert any("owneraf" in line for line in headings_of(text.replace("\n", "  \n"), item + "  "))
