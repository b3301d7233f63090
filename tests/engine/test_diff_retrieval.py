"""A path as the query to a stored diff. tests/engine/compressors/test_diff_styles.py holds it for each style."""

import re

import pytest

from tests.engine.compressors.test_diff_views import change, numbered
from tinyjuice import Engine, MemoryStore
from tinyjuice.text.tokens import count_tokens

ROOT, NESTED, OTHER = (change(path, [], numbered(5, path)) for path in ("app.py", "src/app.py", "lib/util.py"))
RENAME = (
    "diff --git a/lib/util.py b/lib/tools.py\nsimilarity index 100%\nrename from lib/util.py\nrename to lib/tools.py\n"
)


def retrieve(text, **options):
    store = MemoryStore()
    return Engine(store).retrieve(store.put(text).token, **options)


def commit(number):
    return f"commit {number:040x}\nAuthor: dev-a <dev@example.com>\n\n    Step {number}\n"


@pytest.mark.parametrize(
    ("query", "expected"),
    [("app.py", ROOT), ("./src/app.py", NESTED), ("b/src/app.py", NESTED), ("/home/me/shop/src/app.py", NESTED)],
)
def test_the_closest_path_wins(query, expected):
    assert retrieve(f"On branch main\n{ROOT}{NESTED}{OTHER}", query=query).text == expected


@pytest.mark.parametrize("query", ["util.py", "lib/tools.py"])
def test_a_file_is_followed_through_its_rename(query):
    page = retrieve(f"{commit(2)}\n{RENAME}{ROOT}\n{commit(1)}\n{OTHER}", query=query)
    assert re.sub(r"(?m)^(?:\[\.\.\. .*)?\n", "", page.text) == (commit(2) + RENAME + commit(1) + OTHER).replace(
        "\n\n", "\n"
    )


def test_a_long_file_comes_in_pages():
    long = change("src/long.py", [], numbered(400))
    page = retrieve(ROOT + long + OTHER, query="long.py", max_tokens=500)
    rest = retrieve(ROOT + long + OTHER, lines=re.search(r'lines="([\d,-]+)"', page.note)[1])
    assert page.text + rest.text == long and count_tokens(page.text + page.note) <= 500


def test_changes_beyond_what_a_note_can_name_are_counted():
    page = retrieve("".join(f"{commit(n)}\n{OTHER}{ROOT}\n" for n in range(300)), query="app.py", max_tokens=1000)
    assert "and 280 more changes from line" in page.note and "your" not in page.note
    assert count_tokens(page.text + page.note) <= 1000
