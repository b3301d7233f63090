"""`literal` and `regex`, and the ways to show their hits."""

import re

import pytest

from tests.host.search.views import files, filler, numbers
from tinyjuice import parse_footer
from tinyjuice.text.tokens import count_tokens

BOOK = """\
import audit


class Book:
    def post(self, entry):
        audit.begin(entry)
        self.entries.append(entry)
        audit.end(entry)

    def close(self):
        self.is_open = False

    def audit_trail(self):
        return self.entries


audit.install()
"""
EXACT = ["literal", "regex"]


@pytest.mark.parametrize("match", EXACT)
def test_each_hit_is_a_line_in_order_under_its_definition(write, search, match):
    write({"book.py": BOOK})
    assert search("audit", match=match).split("\n") == [
        "[5 matches in 1 file]",
        "book.py (17 lines)",
        "1: import audit",
        "[post 5-8]",
        "6: audit.begin(entry)",
        "8: audit.end(entry)",
        "13: def audit_trail(self): [13-14]",
        "--",
        "17: audit.install()",
    ]


def test_a_label_names_the_class_where_two_have_the_method(write, search):
    write({"a.py": "".join(f"class {name}:\n    def post(self):\n        audit()\n" for name in ("Book", "Till"))})
    assert re.findall(r"(?m)^\[\w+\.\w+ [\d-]+\]$", search("audit", match="literal")) == [
        "[Book.post 2-3]",
        "[Till.post 5-6]",
    ]


@pytest.mark.parametrize("match", EXACT)
def test_defaults_hide_nothing_that_fits(write, search, match):
    write({f"f{number}.py": ("audit()\n" + filler(9)) * 5 for number in range(16)})
    view = search("audit", match=match)
    assert (len(files(view)), view.count("audit()"), parse_footer(view)) == (16, 80, None)


def test_a_budget_that_just_holds_every_hit_hides_none(write, search):
    write({f"f{number}.py": "def post():\n    audit()\n" * 5 for number in range(8)})
    whole = search("audit", match="literal")
    assert search("audit", match="literal", max_tokens=count_tokens(whole) + 1) == whole


@pytest.mark.parametrize("count", [30, 150])
def test_over_budget_every_file_is_named_with_its_count_and_the_rest_retrievable(write, search, call, count):
    write({f"f{number:03}.py": "audit(entry, the_ledger, the_auditor_on_duty)\n" * 20 for number in range(count)})
    view = search("audit(", match="literal")
    assert count_tokens(view) <= 2000
    assert len(files(view)) == count
    for section in re.split(r"(?m)^(?=f\d+\.py )", view)[1:]:
        assert "(20 matches" in section or len(numbers(section)) == 20
    assert view.count("[... ") == 1
    listing = call("tokenjuice_retrieve", token=parse_footer(view), max_tokens=100_000).text
    assert listing.count("audit(") == 20 * count


def test_with_too_many_files_to_name_the_best_still_show_hits(write, search):
    write({f"f{number:03}.py": "audit()\n" for number in range(120)})
    view = search("audit", match="literal", max_tokens=400)
    assert numbers(view)
    assert view.count("[... ") == 1
    assert f"{120 - len(files(view))} more files" in view


def test_over_budget_code_comes_before_documents_and_tests(write, search):
    row = "audit(entry, the_ledger, the_auditor_on_duty)\n"
    write({"NOTES.md": row * 14, "tests/test_a.py": row * 14, "src/a.py": row * 14})
    view = search("audit(", match="literal", max_tokens=400)
    assert view.split("\n")[1] == "src/a.py (14 lines)"
    assert numbers(view)[:14] == list(range(1, 15))


def test_hits_in_tests_give_up_their_labels_to_stay_near_the_cost_of_grep(write, search):
    tests = "".join(f"def test_that_entry_{number}_is_kept_in_the_book():\n    audit()\n" for number in range(20))
    write({"tests/test_a.py": tests, "a.py": "def post():\n    audit()\n"})
    view = search("audit", match="literal")
    grep = "a.py\n2:    audit()\n\ntests/test_a.py\n" + "".join(f"{2 * n}:    audit()\n" for n in range(1, 21))
    assert "[post 1-2]" in view
    assert view.count("audit()") == 21
    assert count_tokens(view) <= 1.3 * count_tokens(grep)


def test_where_labels_would_cost_too_much_the_best_files_keep_theirs(write, search):
    write({f"f{n:02}.py": "".join(f"def step_{k}():\n    audit()\n" for k in range(4)) for n in range(30)})
    view = search("audit", match="literal")
    grep = "\n".join(f"f{n:02}.py\n" + "".join(f"{2 * k + 2}:    audit()\n" for k in range(4)) for n in range(30))
    assert view.split("\n")[1:3] == ["f00.py (8 lines)", "[step_0 1-2]"]
    assert view.count("audit()") == 120
    assert count_tokens(view) <= 1.3 * count_tokens(grep)


def test_labels_go_before_any_hit_does(write, search):
    write({f"f{number}.py": "def post():\n    audit()\n" * 5 for number in range(8)})
    view = search("audit", match="literal", max_tokens=300)
    assert (view.count("audit()"), parse_footer(view)) == (40, None)


def test_a_rest_that_is_shorter_than_its_marker_is_shown(write, search):
    write({"a.py": "audit()\n" * 3})
    assert numbers(search("audit", match="literal", max_snippets=2)) == [1, 2, 3]


@pytest.mark.parametrize("match", [*EXACT, "references"])
def test_definitions_are_the_whole_functions_around_the_hits(write, search, match):
    write({"book.py": BOOK})
    view = search("entry", match=match, show="definitions")
    assert view.split("\n")[1:] == ["book.py (17 lines)", "[post 5-8]", *BOOK.split("\n")[4:8]]


def test_a_closure_comes_with_its_function_and_only_once(write, search):
    source = "def outer():\n    def inner():\n        audit(1)\n    audit(2)\n    return inner\n"
    write({"a.py": source})
    assert search("audit", match="literal", show="definitions").endswith(f"[outer 1-5]\n{source.rstrip()}")


def test_a_definition_that_does_not_fit_gives_its_hits_and_range_and_says_so(write, search):
    write({"a.py": "def long():\n" + filler(300, "    ") + "    audit(1)\n\ndef short():\n    audit(2)\n"})
    view = search("audit", match="literal", show="definitions", max_tokens=500)
    assert "[long 1-302]\n302: audit(1)\n[short 304-305]\ndef short():\n    audit(2)" in view
    assert "not every definition fits" in view


def test_tests_do_not_fill_the_budget_that_the_code_leaves(write, search):
    tests = "".join(f"def test_{number}():\n    audit()\n" + filler(20, "    ") for number in range(30))
    write({"tests/test_a.py": tests, "a.py": "def post():\n    audit()\n"})
    view = search("audit", match="literal", show="definitions")
    assert "tests/test_a.py (30 matches, 660 lines)" in view
    assert count_tokens(view) < 200


def test_a_secret_is_masked_in_a_label_and_in_a_whole_definition(write, search):
    token = "ghp_" + "a1B2" * 9
    write({"a.js": f'test("{token}", () => {{\n  audit();\n  use("{token}");\n}});\n'})
    for show in ("lines", "definitions"):
        view = search("audit", match="literal", show=show)
        assert "audit()" in view
        assert "ghp_" not in view


@pytest.mark.parametrize("match", ["auto", *EXACT, "references"])
def test_files_gives_only_names_counts_and_lengths(write, search, match):
    write({"a.py": "audit()\naudit()\nrest()\n", "b.py": "audit()\n", "c.py": "rest()\n"})
    assert search("audit", match=match, show="files").split("\n")[1:] == [
        "a.py (2 matches, 3 lines)",
        "b.py (1 match, 1 line)",
    ]


@pytest.mark.parametrize("show", ["snippets", "lines", "definitions", "files"])
@pytest.mark.parametrize("match", ["auto", "literal", "references"])
def test_every_way_to_show_fits_a_small_budget(write, search, match, show):
    write({f"module_{number}.py": BOOK * 3 for number in range(25)})
    view = search("entry", match=match, show=show, max_tokens=200)
    assert count_tokens(view) <= 200
    assert files(view)
