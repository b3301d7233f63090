"""Search, grep output, diffs and listings read one table of path roles."""

import re

import pytest

from tinyjuice.text.paths import LIBRARY_PATH, Roles, has_role, weigher

SOURCE = ["src/cart.py", "latest/contest.py", "lib/Target/arm.cpp", "bin/screen-lock", "src/spec.py"]
LOWERED = ["conftest.py", "src/CartTest.java", "e2e/cart.ts", "third_party/z.c", "index.d.ts", ".eslintrc.js"]
# A path may look generated or vendored, and be written by hand.
ONLY_LOWERED = ["code_gen.py", "coverage/report.py", "deps/net.c", "app/Vendor/Shop.php", "ci/issue-lock.yml"]
FOLDED = ["go.work.sum", "Package.resolved", ".terraform.lock.hcl", "dist/app.js", "cart_pb2.py", "node_modules/a/a.js"]


def change(path, lines=120):
    added = "".join(f"+value_{n} = compute({n})\n" for n in range(lines))
    return f"--- {path}\n+++ {path}\n@@ -0,0 +1,{lines} @@\n{added}"


@pytest.mark.parametrize("path", SOURCE + LOWERED + ONLY_LOWERED + FOLDED)
@pytest.mark.parametrize(("top", "slash"), [("", "/"), ("/home/me/tests/sandbox/", "/"), ("C:\\docs\\shop\\", "\\")])
def test_a_printed_path_weighs_what_it_does_in_search(path, top, slash):
    assert (Roles().weight(path) == 1) == (path in SOURCE)
    printed = [top + path.replace("/", slash), top + "main.py"]
    assert list(map(weigher(printed), printed)) == [Roles().weight(path), 1]


@pytest.mark.parametrize("path", LOWERED)
def test_what_sinks_in_search_gets_less_of_grep_output_and_of_a_diff(engine, path):
    hits = "".join(f"{name}:{n}:    use(value_{n}, {n})\n" for name in (path, "z.py") for n in range(1, 200))
    lowered, source = engine.compact(hits, command="grep -rn use", max_tokens=500).body.split("z.py (")
    assert source.count("use(") > 1.2 * lowered.count("use(")
    lowered, source = engine.compact(change(path) + change("z.py"), max_tokens=1200).body.split("=== z.py")
    assert source.count("compute(") > lowered.count("compute(")


@pytest.mark.parametrize(
    "path", [*SOURCE, *LOWERED, *ONLY_LOWERED, *FOLDED, "web\\dist\\a.js", '"dist\\303\\251/a.py"']
)
def test_a_diff_folds_only_what_no_person_wrote(engine, path):
    body = engine.compact(change(path) + change("z.py", 3), max_tokens=800).body
    assert bool(re.search(r"(lock file|generated)\]", body)) == (path in FOLDED or path.startswith("web"))


@pytest.mark.parametrize(
    ("folder", "opened"),
    [("dist-packages", False), ("target", False), (".tox", False), ("Target", True), ("deps", True), ("dist", True)],
)
def test_a_listing_closes_only_folders_that_a_tool_filled(engine, folder, opened):
    text = "".join(f"./{top}/part{n // 100}/file_{n}.c\n" for top in (folder, "z") for n in range(300))
    assert engine.compact(text, command="find . -type f", max_tokens=400).body.count("part2/") == 1 + opened


@pytest.mark.parametrize("path", ["node_modules/a/a.js", "C:\\py\\site-packages\\a.py", "/app/vendor/a.php"])
def test_a_library_frame_is_in_vendored_code(path):
    assert re.search(LIBRARY_PATH, path)
    assert has_role(path, "vendored")


def test_a_path_may_be_of_any_depth():
    assert Roles().weight("a/" * 5000 + "tests/a.py") == 0.5
