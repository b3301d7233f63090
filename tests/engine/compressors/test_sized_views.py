"""With no budget given, a view's size follows its content."""

import json
import re
from pathlib import Path

import pytest

from tinyjuice.compressors.listing.long_format import LEGEND
from tinyjuice.compressors.matches import ungroup
from tinyjuice.text.tokens import count_tokens

SAMPLES = Path(__file__).parents[3] / "fixtures/samples"


def frame(path, number, name):
    return f'  File "{path}", line {number}, in {name}\n    return {name}_step(request, **options)\n'


LIBRARY_FRAMES = "".join(frame("/usr/lib/python3.11/unittest/case.py", 50 + n, f"run_{n}") for n in range(8))
OWN_FRAMES = "".join(frame("/srv/shop/cart.py", 10 + n, f"total_{n}") for n in range(4))


def unittest_failure(name):
    head = f"{'=' * 70}\nERROR: {name} (tests.CartTest.{name})\n{'-' * 70}\nTraceback (most recent call last):\n"
    return f"{head}{LIBRARY_FRAMES}{frame('/srv/shop/tests.py', len(name), name)}{OWN_FRAMES}KeyError: 'tax'\n\n"


def test_a_failure_that_fits_the_budget_still_loses_its_filler(engine):
    text = f"DEBUG rate=0.2\n{unittest_failure('test_tax')}{unittest_failure('test_totals')}FAILED (errors=2)\n"
    view = engine.compact(text, command="python -m unittest", exit_code=1).text
    assert engine.compact(text, command="python -m unittest", exit_code=1, max_tokens=2000).text == text
    assert "case.py" not in view
    assert view.count(OWN_FRAMES) == 1 and view.count("KeyError: 'tax'") == 2
    assert all(part in view for part in ("DEBUG rate=0.2", "in test_tax", "in test_totals", "FAILED (errors=2)"))


def test_the_innermost_frame_stays_though_it_is_a_librarys(engine):
    text = f"Traceback (most recent call last):\n{OWN_FRAMES}{LIBRARY_FRAMES}KeyError: 'tax'\n"
    view = engine.compact(text, command="python shop.py", exit_code=1).text
    assert re.findall(r"in (run_\d)", view) == ["run_7"] and OWN_FRAMES in view


def test_pytest_keeps_the_failing_line_and_not_all_that_ran_above_it(engine):
    ran = "".join(f"        assert price('item {n}') == {n}\n" for n in range(80))
    text = (
        f"{'_' * 20} test_prices {'_' * 20}\n\n    def test_prices():\n{ran}"
        ">       assert price('tea') == 3\nE       assert 4 == 3\n\ntests/test_cart.py:83: AssertionError\n"
        "==== 1 failed in 0.12s ====\n"
    )
    view = engine.compact(text, command="pytest", exit_code=1).text
    assert all(part in view for part in ("def test_prices", "price('tea')", "assert 4 == 3", "test_cart.py:83"))
    assert len(view.split("\n")) < 20


def test_many_distinct_failures_get_more_room_than_one_cause(engine):
    def run(message):
        logs = "".join(f"    cart_test.go:{n}: looked up {'abcdefghij'[n % 10] * (n + 1)}\n" for n in range(40))
        text = "".join(f"--- FAIL: TestCase{n} (0.00s)\n    cart_test.go:9: {message(n)}\n{logs}" for n in range(8))
        return count_tokens(engine.compact(text + "FAIL\n", command="go test", exit_code=1).text)

    words = ["price", "name", "colour", "weight", "owner", "stock", "origin", "grade"]
    assert run(lambda n: "error: no price") < 0.7 * run(lambda n: f"error: no {words[n]}")


def test_packages_that_passed_are_one_verdict(engine):
    text = "".join(f"ok  \texample.com/shop/internal/part{n}\t(cached)\n" for n in range(30))
    assert engine.compact(text, command="go test ./...", exit_code=0).body.split("\n")[1:] == [
        "[... 1-29 passing]",
        text.splitlines()[-1],
    ]


def test_output_with_no_failure_keeps_the_whole_budget(engine):
    text = "".join(
        f"{chr(97 + n % 26) * (n % 7 + 3)} {chr(97 + n // 26) * 5} remark of the review\n" for n in range(170)
    )
    assert 1500 < count_tokens(text) < 2000
    assert not engine.compact(text, command="./review", exit_code=0).lossy


@pytest.mark.parametrize("call", [{"tool": "Glob"}, {"command": "find /srv/shop -name '*.py'"}])
def test_a_short_list_of_files_is_left_alone(engine, call):
    def paths(count):
        return "".join(f"/srv/shop/services/checkout/internal/handlers/module_{n}.py\n" for n in range(count))

    assert engine.compact(paths(100), **call).text == paths(100)
    assert engine.compact(paths(100), max_tokens=700, **call).text != paths(100)
    assert engine.compact(paths(400), **call).text != paths(400)


@pytest.mark.parametrize(
    ("tool", "opening", "is_left"),
    [
        ("Task", "", True),
        ("Agent", "", True),
        ("TaskOutput", "<task_type>local_agent</task_type>\n", True),
        ("TaskOutput", "<task_type>local_bash</task_type>\n", False),
    ],
)
def test_a_subagents_report_is_left_alone(engine, tool, opening, is_left):
    report = opening + (SAMPLES / "diff/engine.diff").read_text().replace("@@", "##") * 3
    assert (engine.compact(report, tool=tool).text == report) == is_left
    assert engine.compact(report, tool=tool, max_tokens=500).lossy


def long_entries(view):
    """Each entry's fields, read back from the short layout."""
    usual = {kind: fields.split(", ") for kind, fields in re.findall(r"(?m)^\[usual (\S+): (.*)\]$", view)}
    forms = {
        "mode": r"[-dl][-rwx]{9}",
        "links": r"\d+ links?",
        "size": r"\d+",
        "owner": r"\w+:\w+",
        "date": r".* .* .*",
    }
    for line in view.split("\n")[1 + len(usual) : -1]:
        name, _, own = line.removesuffix(")").rpartition(" (") if line.endswith(")") else (line, "", "")
        values = [*usual["folder/" if name.endswith("/") else "file"], *own.split(", ")]
        field = {key: value for value in values for key, form in forms.items() if re.fullmatch(form, value)}
        columns = [field["mode"], field["links"].split()[0], field["owner"].replace(":", " "), field["size"]]
        yield " ".join([*columns, field["date"], name.removesuffix("/")])


def test_ls_l_says_what_is_usual_once_and_loses_nothing(engine):
    rows = [f"-rw-r--r--  1 me   staff {n * 37:6} Mar  2 10:30 module_{n}.py" for n in range(20)]
    rows[3] = "-rwxr-xr-x  1 root wheel    120 Oct 24  2024 run (old).sh"
    rows[5] = "lrwxrwxrwx  1 me   staff      9 Mar  2 10:30 latest -> v2/cart"
    rows += [f"drwxr-xr-x {links:2} me   staff   4096 Mar  2 10:30 part {n}" for n, links in enumerate((2, 2, 11))]
    text = "".join(f"{row}\n" for row in rows)
    result = engine.compact(text, command="ls -l", exit_code=0)
    assert result.text.startswith(LEGEND) and not result.lossy
    assert list(long_entries(result.text)) == [" ".join(row.split()) for row in rows]
    assert count_tokens(result.text) < 0.55 * count_tokens(text)


def test_a_path_that_grep_spells_two_ways_is_written_once_in_full(engine):
    def lines(path, match):
        return "".join(f"{path}:{n}:def total_{n}():\n" if n == 3 else f"{match}-{n}-    add({n})\n" for n in range(20))

    text = "--\n".join(lines(f"src/{name}.py", f"/srv/shop/src/{name}.py") for name in ("cart", "tax"))
    result = engine.compact(text, tool="Grep")
    assert not result.lossy and result.text.count("src/cart.py") == 1
    assert ungroup(result.text) == re.sub(r"(?m)^src/", "/srv/shop/src/", text)


def user(name):
    address = f"https://api.example.com/users/{name}"
    links = ("followers", "following", "gists", "starred", "subscriptions", "orgs", "repos", "events")
    return {"login": name, "url": address} | {f"{link}_url": f"{address}/{link}" for link in links}


def test_the_start_that_links_share_is_written_once(engine):
    value = {"author": user("first-account"), "reviewer": user("second-account")}
    result = engine.compact(json.dumps(value, separators=(",", ":")))
    *legend, body = result.text.split("\n")
    for mark, start in (re.fullmatch(r"\[(§\d) is (\S+)\]", line).groups() for line in legend):
        body = body.replace(f"{mark}/", f"{start}/")
    assert len(legend) == 2 and json.loads(body) == value and not result.lossy


@pytest.mark.parametrize(("exit_code", "is_receipt"), [(0, True), (1, False)])
def test_the_answer_to_a_write_is_its_id_and_address(engine, exit_code, is_receipt):
    body, address = "Fixed: the total is now rounded once.", "https://example.com/shop/pull/7#r42"
    answer = {
        "id": 42,
        "diff_hunk": "+    total += price\n" * 60,
        "user": user("me"),
        "body": body,
        "html_url": address,
    }
    command = f'gh api repos/shop/pulls/7/comments -f body="{body}"'
    view = engine.compact(json.dumps(answer), command=command, exit_code=exit_code).text
    assert "42" in view and address in view
    assert ("total += price" not in view) == is_receipt
    assert view.count("[... ") == 1 or not is_receipt


@pytest.mark.parametrize(
    "command", ['curl -G x --data-urlencode "q={}"', 'curl -X POST x -d "q={}"', 'find-it "--q={}"']
)
def test_a_search_that_repeats_its_question_keeps_its_results(engine, command):
    question = "how to configure retries"
    answer = {"status": "ok", "q": question, "results": [{"title": f"Retries, part {n}"} for n in range(30)]}
    assert "part 17" in engine.compact(json.dumps(answer), command=command.format(question), exit_code=0).text


@pytest.mark.parametrize(("command", "exit_code"), [("pytest -s", 1), ("python report.py", 0), ("python report.py", 1)])
def test_what_was_printed_to_be_read_keeps_the_whole_budget(engine, command, exit_code):
    prints = "".join(
        f"{chr(97 + n % 26) * (n % 5 + 2)} is now {chr(97 + n // 26) * 4} after rounding\n" for n in range(130)
    )
    ending = "Error: no tax rate\n" + ("==== 1 failed in 0.12s ====\n" if "pytest" in command else "")
    assert not engine.compact(prints + ending, command=command, exit_code=exit_code).lossy
