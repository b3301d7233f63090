import re
import sys

import pytest
from inline_snapshot import snapshot

from tinyjuice import parse_footer
from tinyjuice.text.tokens import count_tokens

PROJECT = {
    "README.md": "# Books\n",
    "src/books/api.py": "from books.store import Ledger\n\ndef post_entry(): ...\ndef _helper(): ...\n",
    "src/books/cli.py": "from books.api import post_entry\nfrom books.store import Ledger\n\ndef run_cli(): ...\n",
    "src/books/store.py": "def unused_tool(): ...\n\nclass Ledger:\n  def add_row(self): ...\n  def _sync(self): ...\n",
    "tests/test_store.py": "from books.store import Ledger\n\ndef test_adding(): ...\n",
}


@pytest.fixture
def map_of(call):
    return lambda path=".", **arguments: call("file_read", path=path, **arguments).text


def symbol_files(view):
    return re.findall(r"(?m)^(.+?): \S+:\d", view.partition("[main symbols")[2])


def test_a_map_is_the_tree_then_symbols_most_referenced_first(write, map_of):
    write(PROJECT)
    assert map_of() == snapshot("""\
[map of 5 files]
./ (5 files): README.md
src/books/ (3 files): api.py, cli.py, store.py
tests/ (1 file): test_store.py
[main symbols as name:line (methods), most referenced first; mode=signatures lists all of a file's]
src/books/store.py: Ledger:3 (add_row), unused_tool:1
src/books/api.py: post_entry:3, _helper:4
src/books/cli.py: run_cli:4
tests/test_store.py: test_adding:3\
""")


def test_a_subfolder_keeps_paths_relative_to_the_root(write, map_of):
    write(PROJECT)
    assert map_of("tests").split("\n")[:2] == ["[map of 1 file]", "tests/ (1 file): test_store.py"]


def test_a_query_brings_its_files_first(write, map_of):
    write(PROJECT)
    assert symbol_files(map_of(query="cli"))[0] == "src/books/cli.py"


@pytest.mark.parametrize("budget", [200, 1000])
def test_a_large_map_fits_and_the_rest_is_retrievable(write, map_of, call, budget):
    write({f"part{n // 5}/unit{n}.py": f"from core import Core\ndef job_{n}(): ...\n" for n in range(200)})
    write({"zone/core.py": "class Core: ...\n"})
    view = map_of(max_tokens=budget)
    assert count_tokens(view) <= budget
    assert symbol_files(view)[0] == "zone/core.py"
    assert re.search(r"symbols of \d+ more files", view)
    assert len(symbol_files(call("tokenjuice_retrieve", token=parse_footer(view)).text)) == 201


def test_a_folder_of_data_does_not_crowd_out_deeper_source(write, map_of):
    write({f"data/reading-{number:04}.csv": "" for number in range(300)} | {"a/x.py": "", "a/b/y.py": ""})
    write({"a/b/c/z.py": ""})
    view = map_of(max_tokens=300)
    assert "data/ (300 files): reading-0000.csv" in view
    assert "a/b/c/ (1 file): z.py" in view


def test_a_module_reopened_by_every_file_is_not_their_subject(write, map_of):
    write({f"{name}.rb": f"module Books\n  class {name}\n    def run; end\n  end\nend\n" for name in ("Shelf", "Till")})
    assert map_of().split("\n")[-2:] == ["Shelf.rb: Shelf:2 (run)", "Till.rb: Till:2 (run)"]


def test_ignored_credential_and_version_control_files_are_left_out(write, map_of):
    write({".gitignore": "out\n", "out/a.py": "", ".env": "", ".git/HEAD": "", ".github/ci.yml": ""})
    assert map_of().split("\n") == [
        "[map of 2 files]",
        "./ (2 files): .gitignore",
        ".github/ (1 file): ci.yml",
        "[skipped ignored paths, which path can name: out/]",
        "[skipped credential files: .env]",
    ]


def test_files_as_people_save_them_have_symbols(write, map_of):
    text = "import os\r\ndef größe(): ...\r\n"
    write(
        {"mes données/A.PY": text.encode("utf-16"), "b.py": text.encode("utf-8-sig"), "c.py": b"\0\1", "d.py": "def ("}
    )
    assert {"b.py: größe:2", "mes données/A.PY: größe:2"} <= set(map_of().split("\n"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_links_that_add_nothing_are_named(root, tmp_path, write, map_of):
    write({"outside/secret.py": "def hidden(): ...\n"}, tmp_path)
    write({"a.txt": ""})
    (root / "out").symlink_to(tmp_path / "outside")
    (root / "loop").symlink_to(root)
    assert map_of() == "[map of 1 file]\n./ (1 file): a.txt\n[links: loop -> .]\n[skipped links out of the roots: out]"


def test_an_empty_folder_and_file_arguments_get_plain_answers(map_of, call):
    assert "has no files" in map_of()
    assert "is a folder" in call("file_read", path=".", lines="1-2").text


def test_an_include_guard_is_no_symbol(write, call):
    write({"cart.h": "#ifndef SHOP_CART_H_\n#define SHOP_CART_H_\n#define MAX_ITEMS 9\n#endif\n"})
    assert call("file_read", path=".").text.endswith("cart.h: MAX_ITEMS:3")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_map_takes_for_text_what_a_read_does(write, call, encoding):
    write({"wide.py": "\ufeffdef post_entry(): ...\n".encode(encoding)})
    assert "def post_entry" in call("file_read", path="wide.py").text
    assert "wide.py: post_entry:1" in call("file_read", path=".").text


def test_a_query_needs_no_symbols_to_rank(write, call):
    assert "has no files to map" in call("file_read", path=".", query="ledger").text
    write({"notes.txt": "ledger\n"})
    assert "notes.txt" in call("file_read", path=".", query="ledger").text
