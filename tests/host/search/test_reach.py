"""Which files a search sees."""

import os
import sys

import pytest

from tests.host.search.views import MATCHES, files
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.tools.dispatch import call_tool

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes or POSIX file names")
HIT = "audit()\n"


@pytest.fixture
def found(write, search):
    def found(*names, **arguments):
        write(dict.fromkeys(names, HIT))
        return sorted(files(search("audit", max_files=50, **arguments)))

    return found


def search_in(roots, settings=None, **arguments):
    runtime = Runtime({"root": list(map(str, roots)), "store": "memory", **(settings or {})})
    return call_tool(runtime, runtime.context(), "search_read", {"query": "audit", **arguments})


@pytest.mark.parametrize("match", MATCHES)
def test_an_edit_is_seen_at_once(root, write, search, match):
    write({"a.py": "def audit(old): ...\n"})
    before = (root / "a.py").stat()
    assert "audit(old)" in search("audit", match=match)
    write({"a.py": "def audit(new): ...\n"})
    os.utime(root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "audit(new)" in search("audit", match=match)


@pytest.mark.parametrize("git", [{}, {".git/HEAD": HIT}])
def test_ignore_files_hold_with_or_without_git(write, found, git):
    write({".gitignore": "out/\n*.log\n", "src/.ignore": "old.py\n", **git})
    assert found("src/a.py", "src/old.py", "out/b.py", "c.log") == ["src/a.py"]
    assert found(include=["*.log", "*.py"]) == ["src/a.py"]
    assert found(path="out") == ["out/b.py"]
    assert found(path="c.log") == ["c.log"]


def test_hidden_project_files_are_searched_and_version_control_is_not(found, call):
    assert found(".github/workflows/ci.yml", ".eslintrc", ".git/config", "a/.hg/x") == [
        ".eslintrc",
        ".github/workflows/ci.yml",
    ]
    assert found(include=[".git/**", "config"]) == []
    assert "version control" in call("search_read", query="audit", path=".git").text


@pytest.mark.parametrize("match", MATCHES)
def test_credential_files_are_searched_only_when_allowed(root, found, call, match):
    secret = [".env", "a/.env.local", "a/id_rsa", "a/SERVER.KEY"]
    assert found(".env.example", *secret, match=match) == [".env.example"]
    assert found(include=[".env", "*.key"], match=match) == []
    assert call("search_read", query="audit", path=".env", match=match).is_error
    assert len(files(search_in([root], {"allow_credential_files": True}, match=match).text)) == 5


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"include": ["*.py"]}, ["B.PY", "a.py", "src/c.py"]),
        ({"include": ["*.{js,go}"]}, ["src/deep/d.js"]),
        ({"include": ["**/*.{ py, js }"]}, ["B.PY", "a.py", "src/c.py", "src/deep/d.js"]),
        ({"include": ["a.*, *.js"]}, ["a.py", "src/deep/d.js"]),
        ({"include": ["*.js{,x}"]}, ["src/deep/d.js"]),
        ({"exclude": ["*.{go, py}"]}, ["src/deep/d.js"]),
        ({"include": ["src"]}, ["src/c.py", "src/deep/d.js"]),
        ({"include": ["src/**/*.js"]}, ["src/deep/d.js"]),
        ({"include": ["./*.py"]}, ["B.PY", "a.py"]),
        ({"include": ["*.py", "!src/"]}, ["B.PY", "a.py"]),
        ({"exclude": ["deep", "*.py"]}, []),
        ({"path": "src", "include": ["deep/*"]}, ["src/deep/d.js"]),
        ({"path": "src/", "exclude": ["*.js"]}, ["src/c.py"]),
    ],
)
def test_globs_and_path_narrow_a_search(found, arguments, expected):
    assert found("a.py", "B.PY", "src/c.py", "src/deep/d.js", **arguments) == expected


@pytest.mark.parametrize("match", MATCHES)
def test_odd_file_names_are_shown_as_file_read_takes_them(found, call, match):
    names = sorted(["my docs/résumé (1).py", "日本/語.py", "-", "--help", "[id]/{x}.py"])
    assert found(*names, match=match) == names
    for name in names:
        assert found(path=name, match=match) == [name]
        assert call("file_read", path=name).text == HIT


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
def test_a_name_cannot_break_a_result(found):
    assert found("a\n1: b.py", os.fsdecode(b"caf\xe9.py"), "z.py") == ["caf\ufffd.py", "z.py"]


@posix
@pytest.mark.parametrize("match", MATCHES)
def test_pipes_and_links_to_forbidden_places_are_not_followed(root, tmp_path, write, found, call, match):
    write({"outside/secret.py": HIT}, tmp_path)
    write({".env": HIT})
    links = {"loop": root, "self": root / "self", "out": tmp_path / "outside", "b.py": tmp_path / "outside/secret.py"}
    for name, target in (links | {"c.txt": root / ".env", "broken": root / "nothing"}).items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.py")
    assert found("a.py", match=match) == ["a.py"]
    for path in ("out", "b.py", "c.txt", "self", "broken", "pipe.py", "..", str(tmp_path / "outside")):
        reply = call("search_read", query="audit", path=path, match=match)
        assert reply.is_error
        assert "fault" not in reply.text


@posix
def test_a_linked_root_takes_either_spelling_from_any_folder(root, tmp_path, write, monkeypatch):
    write({"src/a.py": HIT})
    (tmp_path / "link").symlink_to(root)
    monkeypatch.chdir("/")
    for path in ("src", str(root / "src"), str(tmp_path / "link/src")):
        assert files(search_in([tmp_path / "link"], path=path).text) == ["src/a.py"]


def test_a_missing_path_suggests_a_near_one(write, call):
    write({"source/a.py": HIT})
    assert "Did you mean source" in call("search_read", query="audit", path="sourse").text


@pytest.mark.parametrize("match", MATCHES)
def test_every_root_is_searched_once(root, tmp_path, write, match):
    write({"a.py": HIT, "inner/b.py": HIT})
    write({"other/a.py": HIT}, tmp_path)
    view = search_in([root, tmp_path / "other", root / "inner"], match=match).text
    assert sorted(files(view)) == sorted([(tmp_path / "other/a.py").resolve().as_posix(), "a.py", "inner/b.py"])
    assert view.count("1: audit()") == 3


def test_worktrees_and_clones_do_not_repeat_hits_but_submodules_count(root, write, found, search):
    write({".git/HEAD": "", "clone/.git/HEAD": "", "module/.git": "gitdir: ../.git/modules/module\n"})
    write({".trees/fix [1]/.git": f"gitdir: {root}/.git/worktrees/fix\n"})
    assert found("a.py", "clone/a.py", ".trees/fix [1]/new.py", "module/b.py") == ["a.py", "module/b.py"]
    assert "skipped copies of this checkout, which path can name: .trees/fix [1], clone" in search("audit")
    assert found(path="clone") == ["clone/a.py"]


def test_projects_side_by_side_are_all_searched(write, found):
    write({"one/.git/HEAD": "", "two/.git/HEAD": ""})
    assert found("one/a.py", "two/a.py") == ["one/a.py", "two/a.py"]


def test_a_ripgrep_config_changes_nothing(tmp_path, write, found, monkeypatch):
    write({"rc": "--glob=!*.py\n--json\n"}, tmp_path)
    monkeypatch.setenv("RIPGREP_CONFIG_PATH", str(tmp_path / "rc"))
    assert found("a.py") == ["a.py"]
