"""Views of command output: failures, passing runs, CI steps, stderr and queries."""

import re
from pathlib import Path

import pytest

from tinyjuice.compressors.log import signs
from tinyjuice.text.terminal import clean_lines
from tinyjuice.text.tokens import count_tokens

FIXTURES = Path(__file__).parents[3] / "fixtures"
WORDS = ["cart", "order", "invoice", "refund", "coupon", "tax", "stock", "price", "basket", "ledger", "report"]


def captured(name):
    return (FIXTURES / "commands" / f"{name}.txt").read_bytes().decode()


def filler(count, verb="visited"):
    """Lines that say nothing and are not alike."""
    pairs = ((WORDS[n % 11], WORDS[n // 11 % 11], WORDS[n // 121 % 11]) for n in range(count))
    return "".join(f"{verb} the {one} of the {two} for the {three}\n" for one, two, three in pairs)


def view_of(engine, text, **options):
    result = engine.compact(text, **{"exit_code": 1, **options})
    assert result.lossy and not result.report.warning
    return result.text


def missing(view, *wanted):
    return [each for each in wanted if each not in view]


@pytest.mark.parametrize("command", ["", "pytest"])
def test_twelve_failures_keep_every_name_message_and_place(engine, command):
    text = captured("pytest/fail-twelve")
    view = view_of(engine, text, command=command, max_tokens=900)
    names = set(re.findall(r"(?m)^FAILED \S+::(\w+)", text))
    messages = re.findall(r"(?m)^E +(AssertionError: .*)", text)
    places = re.findall(r"(?m)^tests/test_many.py:\d+:", text)
    assert len(names) == len(messages) == len(places) == 12
    assert not missing(view, *names, *messages, *places, "12 failed, 4 passed", "exit 1")


def test_a_fixture_that_raises_keeps_the_error_the_summary_and_the_exit_code(engine):
    view = view_of(engine, captured("pytest/fail-fixture"), max_tokens=300)
    assert not missing(
        view, "test_saves_order", "ConnectionError: database shop_test is not running", "1 error", "exit 1"
    )


def test_colour_changes_nothing_that_is_kept(engine):
    view = view_of(engine, captured("pytest/fail-colour"), max_tokens=400)
    assert not missing(view, "test_tax_is_saved", "assert 36.0 == 35", "1 failed") and "\x1b" not in view


def test_a_failure_is_found_with_no_totals_as_under_qq(engine):
    report = "____ test_total ____\n\n>       assert 1 == 2\nE       assert 1 == 2\n\ntest_a.py:3: AssertionError\n"
    view = view_of(engine, f"..F [100%]\n==== FAILURES ====\n{report}---- Captured stdout call ----\n{filler(900)}")
    assert report in view


def test_every_failed_test_is_named_before_any_is_explained(engine):
    reports = (f"____ test_{n} ____\n{filler(30)}E   KeyError: {n}\n\ntest_a.py:{n}: KeyError\n" for n in range(60))
    closing = (f"FAILED test_a.py::test_{n} - KeyError: {n}\n" for n in range(60))
    view = view_of(engine, "".join([*reports, "==== short test summary info ====\n", *closing, "60 failed in 1.00s\n"]))
    assert not missing(view, *(f"test_{n} " for n in range(60)), "test_a.py:0: KeyError", "60 failed")


@pytest.mark.parametrize("command", ["", "ruff check"])
def test_a_repeated_finding_keeps_each_of_its_places(engine, command):
    text = captured("ruff/fail")
    view = view_of(engine, text, command=command, max_tokens=600)
    assert not missing(view, *re.findall(r"--> \S+", text), "F821 Undefined name `fee`", "Found 17 errors.")


def test_a_flood_of_findings_names_every_file_and_the_odd_message(engine):
    findings = [f'src/{file}.py:{n}: error: Name "x{n}" is not defined\n' for file in WORDS for n in range(1, 60)]
    findings.insert(300, "src/tax.py:77: error: Missing return statement\n")
    view = view_of(engine, "".join(findings))
    assert not missing(view, *(f"src/{file}.py:1:" for file in WORDS), "Missing return statement")


STARTED = "=== RUN   TestTax\n"
BLOCKS = {
    "python": (
        'Traceback (most recent call last):\n  File "job.py", line 3, in <module>\n    main()\n'
        "  File \"job.py\", line 2, in main\n    rows['id']\nKeyError: 'id'\n"
    ),
    "rust": (
        'error[E0308]: mismatched types\n --> src/lib.rs:2:18\n  |\n2 |     let n: u32 = "a";\n'
        "  |                  ^^^ expected `u32`, found `&str`\n  |\n  = note: strings do not convert\n"
    ),
    "java": (
        'Exception in thread "main" java.lang.IllegalStateException: bad config\n\tat shop.Main.main(Main.java:3)\n'
        "Caused by: java.io.IOException: shop.ini\n\tat shop.Config.load(Config.java:9)\n\t... 1 more\n"
    ),
    "node": "/srv/a.js:2\n  item.price;\n       ^\n\nTypeError: no price\n    at total (/srv/a.js:2:8)\n",
    "template": "a.cpp:7:12:   required from here\n/usr/include/c++/12/ops.h:45:23: error: no match for ‘operator<’\n",
    "go": "    tax_test.go:13: Total = 10, want 3\n--- FAIL: TestTax (0.00s)\n",
    "mocha": "  1) cart\n       is saved:\n     AssertionError: 1 == 2\n      at Context.it (test/cart.js:4:9)\n",
    "diff": "--- Expected\n+++ Actual\n@@ @@\n total\n-    15\n+    10\n end\n",
    "wrapped": "#9 4.120 src/a.c:2:9: error: ‘fee’ undeclared\n#9 4.121     2 |  return fee;\n#9 4.121       |   ^~~\n",
}


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_far_from_either_end_is_kept_whole(engine, name):
    assert BLOCKS[name] in view_of(engine, filler(500) + STARTED + BLOCKS[name] + filler(500, "closed"), max_tokens=400)


def test_errors_that_passing_tests_log_do_not_bury_a_failed_test(engine):
    logged = "".join(f"ERROR could not reach the {line}" for line in filler(600).splitlines(keepends=True))
    assert BLOCKS["go"] in view_of(engine, STARTED + BLOCKS["go"] + logged, max_tokens=300)


def test_a_ci_job_shows_the_step_that_failed_without_timestamps(engine):
    job = (
        f"##[group]Run npm ci\nerror: an optional package is missing\n{filler(300)}"
        f"##[group]Run ./deploy\n{filler(200, 'sent')}the bucket is in another region\n"
        f"##[error]Process completed with exit code 3.\n{filler(300, 'cleaned')}"
    )
    view = view_of(engine, re.sub(r"(?m)^(?=.)", "2025-03-04T09:00:00.1234567Z ", job), max_tokens=300)
    assert not missing(view, "Run ./deploy", "the bucket is in another region\n##[error]Process completed")
    assert "2025-03-04" not in view and "cleaned" not in view


def test_stdout_and_stderr_each_keep_their_end(engine):
    view = view_of(engine, filler(500) + "wrote 3 of 9\n", stderr=filler(500, "tried") + "giving up\n", max_tokens=300)
    assert not missing(view, "wrote 3 of 9", "giving up", "stderr from line 502")


def test_a_query_brings_its_lines_but_cannot_push_the_failure_out(engine):
    text = filler(300) + "the voucher pool has 4 left\n" + filler(300, "closed") + BLOCKS["python"]
    assert "voucher" not in view_of(engine, text, max_tokens=400)
    assert "the voucher pool has 4 left" in view_of(engine, text, max_tokens=400, query="vouchers")
    assert "KeyError: 'id'" in view_of(engine, text, max_tokens=400, query="cart")


@pytest.mark.parametrize(
    "noise",
    [
        "test_{0} ... ok\n",
        "   Compiling part{0} v0.1.{0}\n",
        "imported batch {0}\n",
        "a.c:{0}:9: warning: unused ‘v{0}’\n",
    ],
)
def test_noise_does_not_fill_the_budget(engine, noise):
    view = view_of(engine, "".join(map(noise.format, range(900))) + BLOCKS["rust"])
    assert BLOCKS["rust"] in view and count_tokens(view) < 300


def test_output_that_fits_loses_only_routine_lines(engine):
    text = captured("cargo-test/pass").replace("test result: ok.", "test result: FAILED.") + filler(12)
    assert filler(12) in view_of(engine, text)


@pytest.mark.parametrize("exit_code", [0, None])
@pytest.mark.parametrize(
    "runner", ["pytest", "unittest", "jest", "vitest", "mocha", "node-test", "cargo-test", "go-test"]
)
def test_a_passing_run_is_known_by_its_summary_alone(engine, runner, exit_code):
    assert count_tokens(view_of(engine, captured(f"{runner}/pass"), exit_code=exit_code)) < 200


def test_a_passing_run_keeps_its_own_summary_and_its_warnings(engine):
    view = view_of(engine, captured("pytest/pass"), exit_code=0)
    assert "= 65 passed, 1 xfailed, 1 warning in 0.20s =" in view and "PASSED" not in view
    assert "tests/test_legacy.py:4: DeprecationWarning: Cart.add_item is deprecated" in view


@pytest.mark.parametrize(("command", "shown"), [("pytest", False), ("pytest -s", True), ("pytest --durations=3", True)])
def test_a_passing_run_keeps_what_an_option_asked_it_to_print(engine, command, shown):
    text = captured("pytest/pass").replace("\n\n====", "\n0.31s call the slowest thing\n\n====", 1)
    assert ("the slowest thing" in view_of(engine, text, command=command, exit_code=0)) == shown


def test_a_history_keeps_its_start_without_holes(engine):
    text = captured("git-log/pass").replace("commit ", "")  # a --format that the history kind does not read
    rows = view_of(engine, text, command="git log", exit_code=0, max_tokens=300).split("\n")
    assert len(rows) > 15 and text.startswith("\n".join(rows[1:-2])) and rows[-2].startswith("[... ")


def test_a_long_line_keeps_the_place_where_two_values_differ(engine):
    values = [
        f"    {label}: {'ab' * 3000}{middle}{'cd' * 3000}\n" for label, middle in (("left", "X1"), ("right", "Y2"))
    ]
    view = view_of(engine, "assertion `left == right` failed\n" + "".join(values), max_tokens=800)
    assert not missing(view, "bX1c", "bY2c", "[... bytes")


@pytest.mark.parametrize(
    ("raw", "lines"),
    [
        ("10%\r100%\nok\r\n", ["100%", "ok"]),
        ("10%\r100%\r    \r\n", ["100%"]),
        ("10%\rerror: disk full\r11%\n", ["error: disk full 11%"]),
        ("\ufeff\x1b[31mred\x1b[0m\n\n\x1b[0m", ["red", "", ""]),
        ("2025-03-04T09:00:00.1234567Z runner\n2025-03-04T09:00:00Z app", ["runner", "2025-03-04T09:00:00Z app"]),
        ("2025-03-04T09:00:00.1234567Z a\r\n" * 9000, ["a"] * 9000),
    ],
    ids=["frames", "wiped", "overwritten error", "colour", "stamps", "many pieces"],
)
def test_lines_are_read_as_a_terminal_shows_them(raw, lines):
    assert clean_lines(raw) == lines


def test_a_view_shows_the_last_progress_frame(engine):
    view = view_of(engine, filler(600) + "10%\r100%\nok\r\n", exit_code=0)
    assert "\n100%\nok\n" in view and "\r" not in view and "10%" not in view


@pytest.mark.parametrize("budget", range(200, 900, 97))
def test_dense_scripts_fit_any_budget(engine, budget):
    view = view_of(engine, "进度😀\n" * 700 + "error: " + "漢字😀" * 900 + "\n", max_tokens=budget)
    assert "error: 漢字😀" in view and "\ufffd" not in view and count_tokens(view) <= budget


def test_colour_in_caret_notation_is_stripped(engine):
    text = filler(300) + "^[[1m^[[31mFAILED^[[0m test_tax.py::test_total - ^[[1;31mKeyError^[[0m^[[K\n" + filler(300)
    assert "\nFAILED test_tax.py::test_total - KeyError\n" in view_of(engine, text, max_tokens=300)


def test_the_footer_offers_what_led_up_to_the_failed_step(engine):
    view = view_of(engine, filler(900) + '$ ./check\nno manual\nThe command "./check" exited with 1.\n')
    assert 'lines="781-900"' in view


def test_a_progress_bar_with_no_line_end_shows_its_last_frame(engine):
    text = "".join(f"\rfetched {count} of 900 files" for count in range(901))
    assert "\nfetched 900 of 900 files\n" in view_of(engine, text, max_tokens=300)


@pytest.mark.parametrize("path", ["/app/bower_components/a.js", r"C:\app\vendor\a.js", "/app/node_modules/a.js"])
def test_a_frame_in_a_dependency_folder_is_a_library_frame(path):
    assert signs.signs_of([f"    at run ({path}:3:7)"])[0] & signs.LIBRARY
