"""Over budget, changed logic outranks imports, comments, docstrings and tests."""

import re

import pytest

from tests.engine.compressors.test_diff_views import change
from tinyjuice.code.languages import language_for
from tinyjuice.compressors.diff.roles import LOGIC, stretches_of
from tinyjuice.text.hunks import read_hunk

NAMES = [f"imported_name_{n}" for n in range(70)]
PROSE = [f"Sentence {n} explains at some length what the class is for and why." for n in range(60)]
STEPS = [f"    total_{n} = apply(rate_{n}, total_{n - 1})" for n in range(1, 61)]
# A file's old imports, and its new imports and remarks.
PREAMBLES = {
    "a.py": (
        [f"from shop import {name}" for name in NAMES],
        ["from shop import (", *(f"    {name}," for name in NAMES), ")", "class Cart:", '    """', *PROSE, '    """'],
    ),
    "a.ts": (
        [f'import {{ {name} }} from "./shop";' for name in NAMES],
        ["import {", *(f"  {name}," for name in NAMES), '} from "./shop";', "/**", *(f" * {s}" for s in PROSE), " */"],
    ),
    "a.go": (
        [f'import "shop/{name}"' for name in NAMES],
        ["import (", *(f'\t"shop/{name}"' for name in NAMES), ")", *(f"// {s}" for s in PROSE)],
    ),
    "a.rs": (
        [f"use shop::{name};" for name in NAMES],
        ["use shop::{", *(f"    {name}," for name in NAMES), "};", *(f"/// {s}" for s in PROSE)],
    ),
    "A.java": (["import shop.*;"], [*(f"import shop.{name};" for name in NAMES), "/*", *PROSE, "*/"]),
    "a.c": ([], [*(f"#include <{name}.h>" for name in NAMES), "/*", *PROSE, "*/"]),
    "a.rb": ([], [*(f'require "{name}"' for name in NAMES), *(f"# {s}" for s in PROSE)]),
}


def example_call(engine, result):
    return engine.retrieve(result.token, lines=re.search(r'lines="([\d-]+)"', result.footer)[1]).text


@pytest.mark.parametrize("path", PREAMBLES)
def test_logic_is_shown_in_one_run(engine, path):
    old, new = PREAMBLES[path]
    tests = change("tests/test_a.py", [], [f"assert cart({n}) == {n}" for n in range(200)])
    body = engine.compact(tests + change(f"src/{path}", old, [*new, "start()", *STEPS]), max_tokens=1300).body
    assert "\n".join(f"+{step}" for step in STEPS) in body
    assert "imported_name" not in body and "Sentence" not in body
    assert "imports]" in body
    assert body.count("[... ") <= 5


def test_the_example_call_starts_at_the_logic_that_was_cut(engine):
    old, new = PREAMBLES["a.py"]
    result = engine.compact(change("src/a.py", old, [*new, *STEPS]), max_tokens=600)
    missing = [f"+{step}\n" for step in STEPS if step not in result.body]
    assert 0 < len(missing) < len(STEPS)
    assert example_call(engine, result) == "".join(missing)


def test_the_largest_change_is_shown_and_the_example_call_goes_to_the_next(engine):
    sizes = [16] * 7 + [120, 300]
    files = (change(f"src/m{n}.py", [], [f"{s} * {size}" for s in (STEPS * 5)[:size]]) for n, size in enumerate(sizes))
    result = engine.compact("".join(files), max_tokens=700)
    assert " * 300\n" in result.body and " * 120\n" in example_call(engine, result)


def test_one_large_file_gets_the_room_that_small_ones_and_tests_leave(engine):
    small = "".join(change(f"src/m{n}.py", ["a"], ["b"]) for n in range(15))
    tests = "".join(change(f"tests/test_{n}.py", [], PROSE) for n in range(25))
    steps = [f"{step} + {n}" for n in range(3) for step in STEPS]
    body = engine.compact(small + tests + change("src/z.py", [], steps)).body
    assert all(step in body for step in steps)


def test_hunks_without_their_context_are_one_marker_apart(engine):
    old = [f"value_{n} = compute_the_value_of({n}, with_some, other, arguments)" for n in range(300)]
    new = [f"value_{n} = 0" if n % 10 == 5 else line for n, line in enumerate(old)]
    body = engine.compact(change("a.py", old, new), max_tokens=1800).body
    assert body.count("\n+value_") == body.count("\n@@ ") == 30
    assert body.count("[... ") == 31


LONG = "a remark that is long enough to be worth a marker. " * 4


@pytest.mark.parametrize(
    ("path", "enclosing", "lines", "logic"),
    [
        ("a.py", "", [f"+    {LONG}", '     """', "+    run()", " def b():", '     """Doc."""'], ["run()"]),
        ("a.py", "", ['+    sql = """', f"+    {LONG}", '+    """'], ['sql = """', LONG.strip(), '"""']),
        ("a.py", "", [f"+    {LONG}", '     """)', "+    run()"], [LONG.strip(), "run()"]),
        ("a.py", "from shop import (", [*(f"+    {name}," for name in NAMES), " )", " ", "+run()"], ["run()"]),
        ("a.py", "", ["+# why", "+run()"], ["# why", "run()"]),
        ("a.py", "", ["+required = True", " ", " x = 1"], ["required = True"]),
        ("a.go", "import (", ['+\t"os"', " )", " func a() {", "+\trequire.Nil(t, e)"], ["require.Nil(t, e)"]),
        ("a.js", "", ["+module.exports = {", "+  port: 1,", "+};"], ["module.exports = {", "port: 1,", "};"]),
        ("a.c", "", [f"+   {LONG}", "  */", "+run();"], ["run();"]),
        ("a.rs", "mod tests {", ["+    assert!(run());"], []),
    ],
)
def test_what_counts_as_logic(path, enclosing, lines, logic):
    text = f"@@ -9,9 +9,9 @@ {enclosing}\n" + "".join(f"{line}\n" for line in lines)
    stretches = stretches_of(text, read_hunk(text, 0), language_for(path))
    kept = "".join(text[start:stop] for start, stop, role in stretches if role == LOGIC)
    assert [line[1:].strip() for line in kept.splitlines() if line.startswith("+")] == logic


@pytest.mark.parametrize("budget", [500, 900])
def test_the_gap_under_a_header_counts_no_earlier_hunks_changes(engine, budget):
    old = [f"total_{n} = apply({n})" for n in range(60)]
    new = [*old[:10], "start()", *(f"# {line}" for line in PROSE * 4), *old[10:50], *STEPS, *old[50:]]
    result = engine.compact(change("a.py", old, new), max_tokens=budget)
    lines = engine.retrieve(result.token).text.split("\n")
    gaps = re.findall(r"(?m)^(@@.*)\n\[\.\.\. (\d+)-\d+", result.body)
    assert len(gaps) == 2
    for header, first in gaps:
        assert not any(line.startswith("+#") for line in lines[int(first) - 1 : lines.index(header)])


def test_a_file_that_several_commits_change_is_counted_once(engine):
    log = "".join(f"{n:07x} Step {n}\n{change('a.py', [], STEPS)}" for n in range(3))
    assert "3 commits, 1 file +180 -0" in engine.compact(log, max_tokens=500).body
