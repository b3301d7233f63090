"""A runner's JSON events are shown as the run that they tell of."""

import json
import re
from pathlib import Path

import pytest

from tinyjuice.text.tokens import count_tokens

FIXTURES = Path(__file__).parents[3] / "fixtures"
GO = (FIXTURES / "samples/streams/go-test.jsonl").read_text()


def stream(events):
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)


def go_test(name, verdict, *printed):
    where = {"Time": "2026-03-01T10:00:41.958050405Z", "Package": "shop/a", "Test": name}
    lines = [f"=== RUN   {name}\n", *printed, f"--- {verdict}: {name} (0.00s)\n"]
    output = ({"Action": "output", **where, "Output": line} for line in lines)
    return [{"Action": "run", **where}, *output, {"Action": verdict.lower(), **where}]


def passing(count):
    return [event for n in range(count) for event in go_test(f"TestPart{n}", "PASS")]


def run_of(engine, text, **options):
    result = engine.compact(text, **options)
    assert result.report.kind == "streams" and not result.report.warning
    return engine.retrieve(result.token).text


def test_a_run_s_label_does_not_count_the_lines_of_its_events(engine):
    view = engine.compact(GO, stderr="go: warning: ignoring go.work\n", exit_code=1).body
    assert "exit 1" in view.partition("\n")[0]
    assert "stderr from line" not in view


def under(view, head):
    return re.search(rf"(?m)^{re.escape(head)}.*\n((?:\s.*\n)*)", view)[1]


@pytest.mark.parametrize("options", [{}, {"command": "go test -json ./..."}, {"max_tokens": 600}])
def test_each_message_stands_under_its_own_test_though_they_ran_together(engine, options):
    view = engine.compact(GO, exit_code=1, **options).text
    assert "total = 7, want 8" in under(view, "--- FAIL: TestTotal") and "SAVE10" not in under(
        view, "--- FAIL: TestTotal"
    )
    assert "coupon SAVE10 was refused" in under(view, "--- FAIL: TestCoupon")
    assert "round(2.5) = 3, want 2" in under(view, "--- FAIL: TestRounds/half_even")
    assert "panic: assignment to entry in nil map" in under(view, "--- FAIL: TestStock")
    assert "b_test.go:3:32: undefined: missing" in view and "test timed out" in view


def test_a_test_that_never_ended_gets_no_verdict(engine):
    assert re.findall(r"(?m)^\S.*TestHangs.*", run_of(engine, GO)) == ["=== RUN   TestHangs"]


def test_a_later_pass_does_not_hide_an_earlier_failure(engine):
    events = [*go_test("TestTax", "FAIL", "    a_test.go:3: too late\n"), *go_test("TestTax", "PASS"), *passing(5)]
    assert "too late" in under(run_of(engine, stream(events)), "--- FAIL: TestTax")


def test_a_fatal_line_is_not_lost_under_what_its_test_logged(engine):
    logged = [f"    a_test.go:3: read {'abcdefg'[n % 7] * n}\n" for n in range(60)]
    tests = (go_test(f"TestTax{n}", "FAIL", *logged, f"    a_test.go:9: rate is {n}\n") for n in range(8))
    view = engine.compact(stream(event for test in tests for event in test), exit_code=1, max_tokens=800).text
    assert all(f"rate is {n}" in view for n in range(8))


def test_escaped_colour_and_half_a_surrogate_pair_do_no_harm(engine):
    events = [*go_test("TestTax", "FAIL", "    a_test.go:3: \x1b[31mgot\x1b[0m \ud83d\n"), *passing(5)]
    assert "a_test.go:3: got \ufffd\n" in run_of(engine, stream(events))


def test_a_line_that_came_in_pieces_is_one_line(engine):
    events = [*go_test("TestTax", "FAIL", "    a_test.go:3: got ", "7, want 8\n"), *passing(5)]
    assert "a_test.go:3: got 7, want 8\n" in run_of(engine, stream(events))


def test_passing_tests_take_no_room_though_they_would_fit(engine):
    events = [*passing(70), *go_test("TestTax", "FAIL", "    a_test.go:3: got 7, want 8\n")]
    result = engine.compact(stream(events), command="go test -json", exit_code=1)
    assert "got 7, want 8" in result.text and count_tokens(result.text) < 200
    assert engine.retrieve(re.search(r'source is \w+\(token="(\w+)"', result.text)[1]).text == stream(events)


def test_what_passing_tests_logged_is_left_out_unless_it_is_a_crash_or_asked_for(engine):
    logging = [event for n in range(300) for event in go_test(f"TestPart{n}", "PASS", f"    a_test.go:3: dial {n}\n")]
    late = go_test("TestLate", "PASS", "panic: send on closed channel\n")
    text = stream([*logging, *go_test("TestTax", "FAIL", "    a_test.go:9: got 7, want 8\n"), *late])
    view = engine.compact(text, command="go test -json", exit_code=1).text
    assert "got 7, want 8" in view and "closed channel" in view and "dial" not in view
    assert "dial 150" in engine.compact(text, exit_code=1, query="TestPart150").text


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: re.sub(r"(?m)^(?=.)", "2026-03-01T10:00:41.1234567Z ", text),
    ],
)
def test_how_a_stream_was_saved_changes_nothing(engine, saved):
    assert run_of(engine, saved(GO)) == run_of(engine, GO)


def test_lines_that_are_no_events_stay_as_they_are(engine):
    before, after = "go: downloading example.com/tax v1.0.0\n", '{"level":"warn"}\n{"Action":"output","Pack\n'
    assert run_of(engine, before + GO + after) == before + run_of(engine, GO) + after


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("cargo-build", ["error[E0308]: mismatched types\n  --> src/lib.rs:10:24", "unused variable: `unused`"]),
        ("libtest", ["tests::taxes ... FAILED\n    rate is 2", "total is too small", "1 passed; 2 failed"]),
        ("pytest", ["test_cart.py::test_rate _", "E       KeyError: 'fr'", "test_cart.py:12", "assert (3 + 4) == 8"]),
        ("mocha", ["FAIL Cart when it is full saves\n    RangeError: Cart is over its limit", "4 failing"]),
        ("terraform", ["Error: local-exec provisioner error", "main.tf:3", "exit status 3. Output: no mail relay"]),
    ],
)
@pytest.mark.parametrize("max_tokens", [None, 500])
def test_other_runners_give_each_message_once(engine, name, wanted, max_tokens):
    view = engine.compact((FIXTURES / f"runs/{name}.jsonl").read_text(), exit_code=1, max_tokens=max_tokens).text
    assert [view.count(each) for each in wanted] == [1] * len(wanted)


def test_dart_names_a_test_only_at_its_start(engine):
    """Written from the reporter's protocol, not captured."""
    starts = [{"test": {"id": n, "name": f"cart {n}", "suiteID": 0}, "type": "testStart", "time": n} for n in range(20)]
    done = {"result": "success", "skipped": False, "hidden": False, "type": "testDone", "time": 30}
    error = {"error": "Expected: <8>\n  Actual: <7>\n", "stackTrace": "test/a.dart 9:5  main\n", "type": "error"}
    events = [*starts, *({"testID": n, **done} for n in range(20)), {"testID": 3, **error, "time": 31}]
    run = run_of(engine, stream([*events, {"success": False, "type": "done", "time": 32}]))
    assert under(run, "FAIL cart 3") == "    Expected: <8>\n      Actual: <7>\n    test/a.dart 9:5  main\n"
    assert run.count("PASS ") == 19


@pytest.mark.parametrize(
    "record",
    [
        {"Type": "container", "Action": "start", "id": "a1"},
        {"@level": "info", "@message": "unsealed", "@module": "core.ui"},
        {"type": "test", "event": "clicked", "name": "banner"},
        {"testID": 4, "fullTitle": "Cart", "package_id": 7, "reason": "late"},
    ],
)
def test_other_json_lines_stay_json(engine, record):
    assert engine.compact(stream({**record, "n": n} for n in range(300))).report.kind == "json"


def test_a_log_that_quotes_a_few_events_stays_a_log(engine):
    text = stream(passing(1)) + "".join(f"step {n} of the build is done\n" for n in range(900))
    assert engine.compact(text).report.kind == "log"


REPORTS = {
    "jest": ["● cart › adds", "Received: 7", '+     "jam",', "Cannot find module './missing.js'", "Tests: 2 failed"],
    "vitest": ["● cart adds", "expected 7 to be 8", "cart.test.js:4:63", "Cannot find module", "Tests: 2 failed"],
    "mocha": ["FAIL Cart saves\n    RangeError: Cart is over its limit", "7 !== 8", "2 failing"],
    "eslint": ["bad.js\n  2:1  error  Parsing error", "2:7  warning  'rate' is assigned a value but never used."],
}


def report(name):
    return (FIXTURES / f"runs/{name}.json").read_text()


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + json.dumps(json.loads(text), indent=2).replace("\n", "\r\n"),
        lambda text: f'> shop@1.0.0 check\n{{"printed": "by a test"}}\n{text}\nnpm error code 1\n',
    ],
)
def test_a_report_in_one_document_gives_each_failure_once(engine, name, saved):
    view = engine.compact(saved(report(name)), exit_code=1).text
    assert [view.count(each) for each in REPORTS[name]] == [1] * len(REPORTS[name])
    assert '":' not in view.replace('"printed":', "").replace('"items":', "").replace('"total":', "")


def test_each_package_of_a_workspace_has_its_report_read(engine):
    run = run_of(engine, f"{report('mocha')}\n> tax@1.0.0 test\n{report('mocha').replace('Cart', 'Tax')}")
    assert "FAIL Cart saves" in run and "> tax@1.0.0 test\nPASS Tax opens" in run


@pytest.mark.parametrize(
    "options", [{"command": "./check --json | jq ."}, {"tool": "get_artifact", "arguments": {"path": "report.json"}}]
)
def test_a_report_that_is_picked_from_or_read_stays_json(engine, options):
    assert engine.compact(report("jest"), **options).report.kind == "json"


def test_a_report_that_is_cut_short_or_finds_nothing_is_not_rewritten(engine):
    clean = json.dumps([{"filePath": f"/app/{n}.js", "messages": [], "errorCount": 0} for n in range(300)])
    assert engine.compact(clean).report.kind == "json"
    assert engine.compact(report("jest")[:-200]).report.kind != "streams"


def test_a_lossless_caller_still_gets_a_table(engine):
    result = engine.compact(stream(passing(40)), profile="light")
    assert not result.token and result.text.count("shop/a") == 1 and result.text.count("TestPart39") == 6
