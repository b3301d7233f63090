"""Whatever a search does not cover is named, and links that stay inside the roots are covered."""

import os
import sys

import pytest

from tests.host.search.views import files
from tinyjuice.text.tokens import count_tokens
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system import ripgrep
from tinyjuice_mcp.tools.dispatch import call_tool

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
HIT = "audit()\n"
PACKAGE = "node_modules/.pnpm/ms@2/node_modules/ms"


@pytest.fixture
def link(root):
    def link(links):
        for name, target in links.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(target)

    return link


@pytest.fixture
def found(search):
    return lambda **arguments: sorted(files(search("audit", max_files=50, **arguments)))


def notes(view):
    return [line for line in view.split("\n") if line.startswith("[skipped")]


@pytest.mark.parametrize("git", [{}, {".git/HEAD": ""}])
def test_a_pnpm_layout_is_searched_once_and_mapped(write, link, found, search, call, git):
    write({".gitignore": "node_modules\ndist\n", "node_modules/.modules.yaml": "", f"{PACKAGE}/dist/a.js": HIT, **git})
    link({"node_modules/ms": ".pnpm/ms@2/node_modules/ms", "web/node_modules/ms": f"../../{PACKAGE}"})
    assert found(path="node_modules") == found(path="node_modules/ms") == [f"{PACKAGE}/dist/a.js"]
    assert found(path="node_modules", include=["/node_modules/ms"]) == ["node_modules/ms/dist/a.js"]
    assert found(path="web/node_modules") == ["web/node_modules/ms/dist/a.js"]
    assert notes(search("audit")) == ["[skipped ignored paths, which path can name: node_modules/, web/node_modules/]"]
    view = call("file_read", path="node_modules").text
    assert f"{PACKAGE}/dist/ (1 file): a.js" in view
    assert f"[links: node_modules/ms -> {PACKAGE}]" in view


def test_links_are_followed_without_repeats_or_loops(write, link, found, call):
    write({"app/own.py": HIT, "lib/a.py": HIT, "lib/sub/b.py": HIT, "far/c.py": HIT, "d.py": HIT, "e.py": HIT})
    link({"app/lib": "../lib", "app/lib2": "../lib", "app/sub": "../lib/sub", "app/z.py": "../lib/a.py"})
    link({"app/same.py": "own.py", "app/only/links/d.py": "../../../d.py", "app/up": "..", "app/here": "."})
    link({"lib/far": "../far", "far/back": "../lib", "far/home": "../app"})
    expected = ["app/lib/a.py", "app/lib/far/c.py", "app/lib/sub/b.py", "app/only/links/d.py", "app/own.py"]
    assert found(path="app", match="literal") == expected
    assert found(path="app", include=["*.py"]) == expected
    assert found() == ["app/own.py", "d.py", "e.py", "far/c.py", "lib/a.py", "lib/sub/b.py"]
    assert call("file_read", path="app/lib/far/c.py").text == HIT
    assert "[skipped links to a folder above, which path can name: app/up]" in call("file_read", path="app").text


def test_globs_and_ignore_files_hold_for_links(write, link, found):
    write({".gitignore": "*.log\nresult\n", "lib/a.py": HIT, "lib/b.log": HIT, "c.txt": HIT, "other/d.py": HIT})
    link({"app/lib": "../lib", "app/c.md": "../c.txt", "app/result": "../other"})
    assert found(path="app") == ["app/c.md", "app/lib/a.py"]
    assert found(path="app", include=["*.py"]) == found(path="app", exclude=["*.md"]) == ["app/lib/a.py"]
    assert found(include=["*.md"]) == ["app/c.md"]
    assert found(exclude=["/lib", "other"]) == ["c.txt"]


def test_a_link_may_lead_into_another_root(root, tmp_path, write, link):
    write({"other/lib/a.py": HIT}, tmp_path)
    link({"app/lib": tmp_path / "other/lib"})
    runtime = Runtime({"root": [str(root), str(tmp_path / "other")], "store": "memory"})
    for path, expected in (("app", "app/lib/a.py"), ("", (tmp_path / "other/lib/a.py").resolve().as_posix())):
        reply = call_tool(runtime, runtime.context(), "search_read", {"query": "audit", "path": path})
        assert files(reply.text) == [expected]


def test_more_links_than_a_command_line_holds_are_all_searched(write, link, found, monkeypatch):
    monkeypatch.setattr(ripgrep, "_TARGETS_CHARS", 20)
    write({f"lib/{name}.py": HIT for name in "abcde"} | {"lib/f.bin": b"audit\0"})
    link({f"app/{name}": f"../lib/{name}" for name in ("a.py", "b.py", "c.py", "d.py", "e.py", "f.bin")})
    assert found(path="app", match="literal") == [f"app/{name}.py" for name in "abcde"]


def test_nothing_forbidden_is_reached_through_a_followed_link(root, tmp_path, write, link, search, call):
    write({"outside/a.py": "def audit(): ...\n"}, tmp_path)
    write({"lib/.env": HIT, ".git/config": HIT, "plain.txt": HIT, "lib/ok.py": ""})
    os.mkfifo(root / "pipe")
    link({"app/lib": "../lib", "lib/out": tmp_path / "outside", "app/a.py": "lib/out/a.py", "app/env.txt": "lib/.env"})
    link({"app/id_rsa": "../plain.txt", "app/git": "../.git", "app/p": "../pipe", "app/gone": "x", "app/self": "self"})
    view = search("audit", path="app")
    assert view.startswith("No matches in 1 file.")
    assert notes(view) == [
        "[skipped links out of the roots: app/a.py, app/lib/out]",
        "[skipped broken or looping links: app/gone, app/self]",
        "[skipped credential files: app/env.txt, app/id_rsa, app/lib/.env]",
        "[skipped pipes, sockets or devices: app/p]",
        "[skipped links into version control data: app/git]",
    ]
    assert "audit" not in call("file_read", path="app").text


def test_a_miss_names_what_a_hit_does_not(write, search):
    write({".gitignore": "out\n*.log\n", "out/a.py": "", "b.log": "", ".env": "", "a.py": "audit_log()\n"})
    write({"logo.png": b"\x89PNG\0", "wide.txt": "missing\n".encode("utf-16-le")})
    assert search("audit_log") == "[1 file ranked]\na.py (1 match, 1 line)\n1: audit_log()"
    expected = [
        "[skipped ignored paths, which path can name: b.log, out/]",
        "[skipped files with NUL bytes, such as UTF-16 with no byte order mark: wide.txt]",
        "[skipped binary files: logo.png]",
        "[skipped credential files: .env]",
    ]
    assert notes(search("missing")) == notes(search("auditTrail")) == expected
    assert notes(search("missing", include=["*.py"])) == ["[skipped ignored paths, which path can name: out/]"]


def test_a_match_before_a_late_nul_is_named(write, search):
    write({"a.py": HIT, "late.log": b"audit\n" + b"text\n" * 30_000 + b"\0"})
    assert notes(search("audit", match="literal")) == ["[skipped matches in binary files: late.log]"]


@pytest.mark.parametrize("rules", ["*\n", "*\n!.gitignore\n"])
def test_a_named_folder_that_ignores_itself_is_searched(write, found, rules):
    write({".venv/.gitignore": rules, ".venv/lib/a.py": HIT})
    assert found() == []
    assert found(path=".venv") == found(path=".venv/lib") == [".venv/lib/a.py"]
    assert found(path=".venv", exclude=["*.md"]) == [".venv/lib/a.py"]


def test_excluding_all_of_a_folder_does_not_bring_in_its_ignored_files(write, found):
    write({".gitignore": "*.log\n", "src/a.py": HIT, "src/b.log": HIT})
    assert found(path="src", exclude=["*.py"]) == []


def test_a_repository_in_an_ignored_folder_keeps_its_own_rules(write, found):
    write({".git/HEAD": "", ".gitignore": "deps\n", "deps/x/.git/HEAD": "", "deps/x/.gitignore": "*.o\n"})
    write({"deps/x/src/a.c": HIT, "deps/x/src/a.o": HIT})
    assert found(path="deps") == found(path="deps/x/src") == ["deps/x/src/a.c"]


@pytest.mark.skipif(sys.platform != "win32" and os.geteuid() == 0, reason="root can read everything")
def test_unreadable_places_are_named_beside_hits(root, write, search):
    write({".gitignore": "data\n", "a.py": HIT, "b.py": HIT, "closed/c.py": HIT, "data/d.py": HIT})
    closed = [root / name for name in ("b.py", "closed", "data")]
    for path in closed:
        path.chmod(0)
    view = search("audit")
    for path in closed:
        path.chmod(0o700)
    assert (files(view), notes(view)) == (["a.py"], ["[skipped unreadable paths: b.py, closed/]"])


def test_lists_are_capped_and_fit_the_smallest_budget(write, link, search, call):
    long = "a long name that says little " * 5
    write({".gitignore": "*.o\n__pycache__\n", "a.py": HIT, "__pycache__/a.pyc": ""})
    write({f"{number}.o": "" for number in range(9)} | {f"{long}{number}.pem": "" for number in range(9)})
    link({f"{long}{number}": "/" for number in range(9)} | {"b\n1: forged": "nowhere"})
    assert "which path can name: 0.o, 1.o, 2.o, 3.o, 4.o, +5]" in search("missing")
    assert "links: b?1: forged]" in search("audit")
    small = [search(query, max_tokens=200) for query in ("audit", "missing")]
    for view in (*small, call("file_read", path=".", max_tokens=200).text):
        assert count_tokens(view) <= 200
        assert "links out of the roots" in view


@pytest.mark.skipif(sys.platform == "win32", reason="a name cannot hold a line end")
def test_a_name_with_a_line_end_adds_nothing_to_another_files_count(write, search):
    write({f"{letter}.py": "audit()\n" for letter in "abcdef"} | {f"{letter}\nodd.py": "audit()\n" for letter in "abc"})
    assert "[6 matches in 6 files]" in search("audit", match="literal")
    assert search("absent").startswith("No matches in 6 files.")
