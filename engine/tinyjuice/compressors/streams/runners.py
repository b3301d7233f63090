"""The runners whose event streams are known. Each is written much as it prints without JSON.

A verdict is written only for an event that gives it, and totals only from the runner's own.
"""

import re

from tinyjuice.compressors.streams.forms import Each, Form, Lines, Runner

_GO = Runner(
    '"Action"',
    (
        Form({"Action": ("output", "build-output"), "Output": str}, printed="Output"),
        Form({"Action": ("pass", "fail", "skip", "bench")}, ends=True),
        Form({"Action": ("start", "run", "pause", "cont", "build-fail")}),
    ),
    test=("Test",),
    suite=("Package", "ImportPath"),
    printed_head=re.compile(
        r"=== (?:RUN|PAUSE|CONT|NAME) "  # === RUN   TestCart
        r"| *--- (?:PASS|FAIL|SKIP): "  # --- FAIL: TestCart (0.00s)
    ),
    indent="    ",
)

_CARGO_FORMS = (
    Form({"reason": "compiler-message", "message.rendered": str}, printed="message.rendered"),
    Form({"reason": "compiler-artifact", "package_id": str}, ("executable: {executable}",)),
    Form({"reason": "build-script-executed", "package_id": str}),
    Form({"reason": "build-finished", "success": bool}, ("build-finished: success={success}",)),
)
_TOTALS = "{passed} passed; {failed} failed; {ignored} ignored; {filtered_out} filtered out"
_LIBTEST_FORMS = (
    Form({"type": "test", "event": "started", "name": str}, head="test {name} ..."),
    Form({"type": "test", "event": "ok"}, ("{stdout}",), head="test {name} ... ok", ends=True),
    Form({"type": "test", "event": "ignored"}, head="test {name} ... ignored", ends=True),
    Form({"type": "test", "event": "failed"}, ("{stdout}", "{message}"), head="test {name} ... FAILED", ends=True),
    Form({"type": "suite", "event": "started", "test_count": int}, ("running {test_count} tests",)),
    Form({"type": "suite", "event": "ok", "passed": int}, (f"test result: ok. {_TOTALS}",)),
    Form({"type": "suite", "event": "failed", "passed": int}, (f"test result: FAILED. {_TOTALS}",)),
)
# `cargo test` may print the events of both in one stream.
_CARGO = Runner('"package_id"', _CARGO_FORMS + _LIBTEST_FORMS, test=("name",), indent="    ")
_LIBTEST = Runner('"event"', _CARGO.forms, test=_CARGO.test, indent=_CARGO.indent)
_RUSTC = Runner('"$message_type"', (Form({"$message_type": "diagnostic", "rendered": str}, printed="rendered"),))

_PYTEST_FRAME: Lines = (
    "{data.reprfileloc.path}:{data.reprfileloc.lineno}:",
    Each("data.reprfuncargs.args", ("{0} = {1}",)),
    Each("data.lines", ("{}",)),
    Each("data.reprlocals.lines", ("{}",)),
    "",
)
_PYTEST_CAPTURED = Each("sections", ("----- {0} -----", "{1}"))
_PYTEST_FAILED = {"$report_type": ("TestReport", "CollectReport"), "outcome": "failed"}
_PYTEST_HEAD = "_____ {nodeid} _____"
_PYTEST = Runner(
    '"$report_type"',
    (
        Form(
            {**_PYTEST_FAILED, "longrepr.chain": list},
            (Each("longrepr.chain", (Each("0.reprentries", _PYTEST_FRAME), "{2}")), _PYTEST_CAPTURED),
            head=_PYTEST_HEAD,
            ends=True,
        ),
        Form(_PYTEST_FAILED, ("{longrepr}", _PYTEST_CAPTURED), head=_PYTEST_HEAD, ends=True),
        Form({"$report_type": str, "outcome": "skipped", "wasxfail": str}, head="{nodeid} XFAIL", ends=True),
        Form({"$report_type": str, "outcome": "skipped"}, head="{nodeid} SKIPPED", ends=True),
        Form({"$report_type": str, "outcome": "passed", "wasxfail": str}, head="{nodeid} XPASS", ends=True),
        Form({"$report_type": str, "outcome": "passed", "when": "call"}, head="{nodeid} PASSED", ends=True),
        Form({"$report_type": str, "outcome": "passed"}),
        Form({"$report_type": "WarningMessage"}, ("{filename}:{lineno}: {category}: {message}",)),
        Form({"$report_type": "SessionStart"}, ("pytest {pytest_version}",)),
        Form({"$report_type": "SessionFinish"}, ("exitstatus: {exitstatus}",)),
    ),
    test=("nodeid",),
)

_DART = Runner(
    '"testID"',
    (
        Form({"type": "testStart", "test.id": int}, head="started {test.name}"),
        Form({"type": "print", "testID": int}, ("{message}",)),
        Form({"type": "error", "testID": int}, ("{error}", "{stackTrace}"), head="FAIL {test.name}"),
        Form({"type": "testDone", "result": ("failure", "error")}, head="FAIL {test.name}"),
        Form({"type": "testDone", "skipped": True}, head="SKIP {test.name}"),
        Form({"type": "testDone", "result": "success"}, head="PASS {test.name}"),
        Form({"type": "done", "time": int}, ("done: success={success}",)),
        Form({"type": ("start", "allSuites", "suite", "group"), "time": int}),
    ),
    test=("testID", "test.id"),
    indent="    ",
)

_MOCHA = Runner(
    '"fullTitle"',
    (
        Form({"0": "pass", "1.fullTitle": str}, head="PASS {1.fullTitle}", ends=True),
        Form({"0": "fail", "1.stack": str}, ("{1.stack}",), head="FAIL {1.fullTitle}", ends=True),
        Form({"0": "fail", "1.fullTitle": str}, ("{1.err}",), head="FAIL {1.fullTitle}", ends=True),
        Form({"0": "start", "1.total": int}),
        Form({"0": "end", "1.passes": int}, ("{1.passes} passing", "{1.pending} pending", "{1.failures} failing")),
    ),
    test=("1.fullTitle",),
    indent="    ",
)

_TERRAFORM_UI = {"@module": ("terraform.ui", "tofu.ui")}
_TERRAFORM_DIAGNOSTIC: Lines = (
    "{@message}",
    "  --> {diagnostic.range.filename}:{diagnostic.range.start.line}",
    "  with {diagnostic.address}",
    "  {diagnostic.snippet.start_line} | {diagnostic.snippet.code}",
    Each("diagnostic.snippet.values", ("  {traversal} {statement}",)),
    "  {diagnostic.detail}",
)
_TERRAFORM = Runner(
    '.ui"',
    (
        Form({**_TERRAFORM_UI, "type": "diagnostic"}, _TERRAFORM_DIAGNOSTIC),
        Form(_TERRAFORM_UI, ("{@message}", "{outputs}")),
    ),
)

RUNNERS = (_GO, _CARGO, _LIBTEST, _RUSTC, _PYTEST, _DART, _MOCHA, _TERRAFORM)
