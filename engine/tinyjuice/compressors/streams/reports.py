"""A runner's report that is one JSON document. Each is written much as its runner prints without JSON."""

import re
from itertools import islice
from json import JSONDecoder

from tinyjuice.compressors.streams.forms import Each, Form, Lines, Runner, written_lines

_OPENING = re.compile(r'^(?:\[\s*+)?\{\s*+"', re.MULTILINE)
_MAX_OPENINGS = 50  # tests may print JSON of their own before the report
_DECODER = JSONDecoder(strict=False)

_JEST_TOTALS = (
    "Test Suites: {numFailedTestSuites} failed, {numPassedTestSuites} passed, {numTotalTestSuites} total",
    "Tests: {numFailedTests} failed, {numPendingTests} skipped, {numPassedTests} passed, {numTotalTests} total",
    "success: {success}",
)
_JEST_FAILURE = Form({"status": "failed"}, ("  ● {fullName}", Each("failureMessages", ("    {}",)), ""))
_JEST_FAILURES = Each("assertionResults", (_JEST_FAILURE,))
_JEST_FILE: Lines = (
    Form({"status": "passed"}, ("PASS {name}",)),
    Form({"status": "failed"}, ("FAIL {name}", "{message}")),
)
_JEST = Runner(
    '"numTotalTestSuites"',
    (
        # Jest's message for a file holds all its failures. Vitest's holds only what stopped the file.
        Form({"testResults": list, "wasInterrupted": bool}, (Each("testResults", _JEST_FILE), *_JEST_TOTALS)),
        Form({"testResults": list}, (Each("testResults", (*_JEST_FILE, _JEST_FAILURES)), *_JEST_TOTALS)),
    ),
)

_MOCHA_FAILURE: Lines = (
    "FAIL {fullTitle}",
    "    {err.stack}",
    Form({"err.stack": None}, ("    {err.message}",)),
    Form({"err.showDiff": True}, ("    Expected: {err.expected}", "    Actual: {err.actual}")),  # Chai shortens them
)
_MOCHA_TOTALS = ("{stats.passes} passing", "{stats.pending} pending", "{stats.failures} failing")
_MOCHA = Runner(
    '"passes"',
    (
        Form(
            {"stats.suites": int, "tests": list, "failures": list, "passes": list},
            (Each("passes", ("PASS {fullTitle}",)), Each("failures", _MOCHA_FAILURE), *_MOCHA_TOTALS),
        ),
    ),
)

_ESLINT_MESSAGE = (
    Form({"severity": 1}, ("  {line}:{column}  warning  {message}  {ruleId}",)),
    Form({"severity": 2}, ("  {line}:{column}  error  {message}  {ruleId}",)),
    Form({"severity": 1, "ruleId": None}, ("  {line}:{column}  warning  {message}",)),  # a needless eslint-disable
    Form({"severity": 2, "ruleId": None}, ("  {line}:{column}  error  {message}",)),  # the file does not parse
    Form({"line": None}, ("  {message}",)),  # the file is ignored
)
_ESLINT_FILE = Form({"messages.0": dict}, ("{filePath}", Each("messages", _ESLINT_MESSAGE), ""))
_ESLINT = Runner(
    '"filePath"', (Form({"0.filePath": str, "0.messages": list, "0.errorCount": int}, (Each("", (_ESLINT_FILE,)),)),)
)

REPORTERS = (_JEST, _MOCHA, _ESLINT)


def write_report(runner: Runner, text: str) -> str:
    """With the text around it as it is, and any other package's report. Empty if no report has anything to say."""
    pieces: list[str] = []
    done = 0
    for opening in islice(_OPENING.finditer(text), _MAX_OPENINGS):
        if opening.start() < done:
            continue
        try:
            report, stop = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        if (form := runner.form_of(report)) and (run := "".join(written_lines(form.lines, report))):
            pieces += text[done : opening.start()], run
            done = stop + text.startswith("\n", stop)
    return "".join([*pieces, text[done:]]) if pieces else ""
