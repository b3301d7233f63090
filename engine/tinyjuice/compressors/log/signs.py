"""What one line says, in the words that widespread tools share. One pass of one automaton reads all its signs."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

import re2

from tinyjuice.text.failures import CAUSES, ERROR_LABELS, SEVERE_LEVELS, any_of

# Plain bit flags: an enum's operators would cost more than the matching does.
FAILED = 1 << 0  # names a test or target that failed
ERROR = 1 << 1  # states an error
TROUBLE = 1 << 2  # has a word that often comes with one
WARNING = 1 << 3
DIAGNOSTIC = 1 << 4  # opens with file:line, as compilers and linters write
SUMMARY = 1 << 5  # a known runner's totals or verdict
BAD_COUNT = 1 << 6  # counts one failure or more
ZERO_COUNT = 1 << 7
PASSED = 1 << 8  # names a test that passed or was skipped
PROGRESS = 1 << 9
FRAME = 1 << 10
LIBRARY = 1 << 11  # a path in someone else's code
DIFF = 1 << 12
EPILOGUE = 1 << 13  # a wrapper that only repeats that something under it failed
STEP_START = 1 << 14
STEP_FAILED = 1 << 15
JOB = 1 << 16
LOCATION = 1 << 17
ALARM = 1 << 18  # says "error" or "failed" in passing
RED = 1 << 19  # printed in red
TOTALS = 1 << 20  # a summary that counts tests
BANNER = 1 << 21  # a title between rules, which opens a section
POINTER = 1 << 22  # gives the place of the finding on the line above
QUOTE = 1 << 23  # part of a diagnostic at any indent: quoted source, a caret, a note
CHANGE = 1 << 24  # a row of a diff, or a value that an assertion compared
POSITION = 1 << 25  # opens with line:column, under a heading that names the file

FAILURE = FAILED | ERROR | BAD_COUNT
ROUTINE = PASSED | PROGRESS

READ_CHARS = 600  # a line says what it is near its start

# What a build tool, container or CI runner writes before every line that it passes on.
GUTTER = re.compile(
    r"\[(?:[A-Za-z][\w:-]{1,20}|\d\d:\d\d:\d\d(?:\.\d+)?)\] "  # sbt, Maven, Ant, gulp
    r"|#\d+ \d+\.\d+ "  # BuildKit
    r"|[a-z][\w.-]{0,40}[-_]\d+ +\| "  # Compose
    r"|npm (?:ERR!|error) "
    r"|[@a-z][\w/-]{0,40}:[a-z][a-z:-]{0,20}: "  # Turborepo
    r"|[A-Za-z][^\t:]{0,80}\t[A-Z][^\t:]{0,80}\t"  # the job and step columns of `gh run view --log`
)

_FILE = r"[\w.@/\\~+-]*[\w)\]]\.[A-Za-z]\w*"
_BAD = r"(?i:fail(?:ed|ing|ures?|s)?|errors?|errored|problems?|offen[sc]es?|issues?|violations?)"
_PATTERNS = {
    FAILED: (
        r"(?:^|[\s\[(])(?:FAIL|FAILED|TIMEOUT)(?:$|[\s\]):!])",
        r"^\s*(?:not ok\b|[✗✘✖✕×●❌⨯] *\S|\[FAIL|\[-\] )",
        r"^\s*\d+\) \S",  # Mocha, RSpec, PHPUnit, ExUnit, Jasmine
        r"^_+ _*[^\s_].* _+$",  # pytest
        r" \[(?:\w+ )?failed\]$",
        r"^ERROR:? \S+(?:\.py\b|::| \(\S+\)$)",
        r"^---- \S.* stdout ----",  # cargo test
        r"<<< (?:FAILURE|ERROR)!|\.\.\. ERROR$|\*\*\*(?:Failed|Exception|Timeout)|\.\.\.Failed$",
        r"^\s*Failed \S+ \[|^rspec \S+:\d|^#\s+Failed test|^Test Case .* failed",
        r"^(?:Failure|Error):$|^\W*(?:\d+\. )?(?:Failure|Error)(?: \(|: .*\(@)",  # Minitest, testthat
        r"^\s*\(fail\) |^(?:Failure|Error) (?:->|→) |^(?:FAIL|ERROR) in \(|\S {3,}ERROR$",  # Bun, Busted, Clojure
    ),
    ERROR: (
        rf"(?i:(?:^|[^\w/.:-]|:\d+:){any_of(*ERROR_LABELS, 'failure')}(?:\[\w+\]| [a-z]*\d+)? ?:(?:[^:]|$))",
        r"\w(?:Error|Exception|Failure|Failed)(?::(?:[^:]|$)|$| \[)",
        rf"(?:^|[\s\[(|:=\"]){any_of(*SEVERE_LEVELS, 'FAILURE', 'ERR!')}(?:$|[\s\])|:\"])",
        r"(?i:\[(?:error|fatal)\]|^\s*(?:error|fatal)\b[^.\w-]|level=\"?(?:error|fatal))|^e: |^E: |^! \w",
        r"^E(?: {2,}|$)|^\s+\d+:\d+\s+error\b",
        r"panicked at|Traceback \(most recent|^\s*Caused by:|^Exception in |^\s*\*\* \(\w",
        r"(?i:segmentation fault|core dumped|bus error|stack overflow|out of memory|access violation)",
        r"\bSIG(?:SEGV|ABRT|KILL|BUS)\b|\bKilled\b|DATA RACE|^CONFLICT \(",
        r"undefined reference|command not found|[Aa]ssertion\b.* failed|Failed asserting|Failure/Error",
        r"^No output has been received|exceeded the maximum (?:time|log|execution)",
    ),
    ALARM: (
        r"(?i:\bexit(?:ed|ing)? (?:with )?(?:code|status):? [1-9]|\bcould not be (?:resolved|found))",
        r"(?i:(?:^|[^\w/.=-])(?:errors?|fail(?:s|ed|ing|ures?)?|fatal|abort(?:ed|ing)|crashed)(?:$"
        r"|[^\w/.-]|\.+(?:\s|$)))",
    ),
    TROUBLE: (
        r"(?i:(?:^|[^\w/.=-])(?:exceptions?|not allowed|not defined|too (?:long|many|large)|should|unused"
        rf"|{any_of(*CAUSES)}|undefined|unknown"
        r"|(?:un)?expected|invalid|missing|mismatch(?:ed)?|broken|unresolved|unsupported|not supported|incompatible"
        r"|does not|doesn't|did not|must be|forbidden|unauthorized|violations?|assert|actual|received:)"
        r"(?:$|[^\w/.-]|\.+(?:\s|$)))",
    ),
    WARNING: (
        r"(?i:(?:^|[^\w/.-])(?:warn|warning|deprecated|deprecation)(?:$|[\s:\[\]|\"!]))|\wWarning:|⚠|^w: |^W: ",
        r"\b[1-9]\d* (?:\w+ severity )?vulnerabilit",
    ),
    DIAGNOSTIC: (
        rf"^(?:\S{{1,12}} +)?\s*(?:[A-Z]:)?{_FILE}(?:: ?\d+(?::\d+)?(?::| - |$)|[: ]?[(\[]\d+(?:, ?\d+)?[)\]]:?)",
    ),
    LOCATION: (rf"{_FILE}(?::\d|\(\d+[,)]|\", line \d|:line \d| line \d|:\[\d)",),
    TOTALS: (
        r"^[=\s]*(?:\d+ \w+, )*\d+ (?:passed|failed|errors?|skipped|xfailed|xpassed|deselected)\b.* in \d",
        r"^Ran \d+ tests?\b|^OK \(\d+ tests?|^FAILED \(\w+=\d|^(?:FAILURES|ERRORS)!$|^=+ no tests ran",
        r"^test result: |^\s*Summary \[.*tests? run|\bTests: succeeded \d",
        r"^\s*(?:Tests?|Test Suites|Test Files):? +\d+ (?:passed|failed|skipped|total|todo)|^Tests: \d+,",
        r"^\s*\d+ (?:passing|failing|pending)\b|^\s*\d+ (?:passed|failed|flaky)(?: \(.*\))?$",
        r"^(?:#|ℹ) (?:tests|pass|fail) +\d+$",
        r"^(?:\d+ doctests?, )?\d+ (?:examples?|tests?|runs?|specs?|scenarios?), \d+ \w",
        r"^(?:ok|FAIL) *\t\S+\s|^Result: (?:PASS|FAIL)|^Files=\d+, Tests=\d+",
        r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$|^\d+ tests? completed|^(?:Passed|Failed)! +- ",
        r"^\d+% tests passed|^\[  (?:PASSED|FAILED)  \] \d+ tests?|Executed \d+ tests?, with",
    ),
    SUMMARY: (
        r"^OK(?: \(.*\))?$|^\s+Finished .*target\(s\)|^error: could not compile|^\d+ files? inspected",
        r"\bBUILD (?:SUCCESS|SUCCESSFUL|FAILURE|FAILED)\b|\*\* (?:TEST|BUILD) \w+ \*\*",
        r"^Build (?:succeeded|FAILED)|^\s+\d+ (?:Warning|Error)\(s\)|^\d+ errors?(?: generated\.)?$",
        r"^\s*Found \d+ errors?\b|^Success: no issues|^All checks passed|^✖ \d+ problems?",
        r"^added \d+ packages?|^Successfully (?:installed|built) |compiled (?:successfully|with \d+)|\bbuilt in \d",
        r"^g?make(?:\[\d+\])?: \*\*\* .*Error \d",
    ),
    BAD_COUNT: (
        rf"(?:^|[\s(,])[1-9]\d* (?:(?i:tests?|specs?|checks?|suites?) )?{_BAD}(?:$|[,.;:!)(]| in | \("
        r"| found| gen| out| of| \|)",
        r"\b(?i:failures?|errors?|failed|fail) ?[:=] *[1-9]\d*(?:$|[,;) ])|^(?:#|ℹ) fail +[1-9]",
        r"^g?make(?:\[\d+\])?: \*\*\* .*Error \d|\bfailed [1-9]\d*(?:,| and )",
    ),
    ZERO_COUNT: (rf"\b(?:0|[Nn]o|without) (?:tests? )?{_BAD}\b|\b{_BAD} ?[:= ] *0\b",),
    PASSED: (
        r"^\s*(?:[✓✔√○↓]|ok +\d|PASS\b|PASSED\b|SKIP\b|SKIPPED\b|XFAIL\b|--- (?:PASS|SKIP))",
        r"^\s*=== (?:RUN|PAUSE|CONT|NAME)",
        r"\s(?:PASSED|SKIPPED|XFAIL)(?:$|\s)|\.\.\. ?(?:ok|OK|ignored|skipped|Passed|Skipped)\b|\.\.\.+ +Passed ",
        r"^\[ +(?:RUN|OK) +\]|^Test Case .* (?:passed|started)|^\s*Passed \S+ \[|^\s*# Subtest: "
        r"|^\?\s.*\[no test files",
        r"^(?:\S+ )?[.sx]+ *\[ *\d+%\]$|^\.{8,}|\S(?: {2,}|: )(?:OK|ok|PASS|\[ ?OK ?\])(?: \([\d.]+ ?m?s\))?$",
        r"Tests run: \d+, Failures: 0, Errors: 0, .*Time elapsed",
    ),
    PROGRESS: (
        r"^\s*(?:\[(?:INFO|info)\] +|[-•] )?(?:Compiling|Checking|Download(?:ing|ed)|Fetching"
        r"|Installing|Collecting"
        r"|Unpacking|Extracting|Preparing to unpack|Selecting previously|Setting up|Processing triggers|Using cached"
        r"|Requirement already satisfied|Resolving|Receiving objects|remote: (?:Count|Compress|Enumerat)ing"
        r"|go: downloading|copying|creating|inflating:|Get:\d+|Hit:\d+|Ign:\d+) ",
        r"^\[ *\d+(?:%|/\d+| of \d+)\] (?:Building|Built|Compiling|Linking|Generating)",
        r"^[0-9a-f]{12}: (?:Pull|Wait|Verif|Download|Already|Extract)|^#\d+ (?:sha256:|DONE|CACHED|extracting)",
        r"^##\[(?:endgroup|debug)\]|^make(?:\[\d+\])?: (?:Entering|Leaving)|^checking .*\.\.\. "
        r"|^> Task \S+(?: [A-Z-]*[ETD]-\w+)?$",
    ),
    FRAME: (
        r"^\s+at \S.*(?::\d+|\)$)|^\s*File \".*\", line \d|^\s+from \S+:\d+|^\s*(?:# )?\S+:\d+:in [`']",
        r"^\s*❯ (?:\S+ )?\S+:\d+:\d+$|^\S+:\d+: in \S+$|^\s+(?:async )?[\w.<>]+ \(\S+:\d+:\d+\)$",
        r"^\S+:\d+:\d+: +required (?:from|by) |^In file included from |^/\S+\.\w+:\d+$",
        r"\s\sat \S+ \(\S+:\d+\)$|^\s+Error Trace:",
        r"^\s*#\d+ +(?:0x|/)|^\s+\d+: +(?:0x|\S+::|<.*>::)|^\t\S+\.go:\d+|^\s+\.\.\. \d+ more",
    ),
    LIBRARY: (
        r"node_modules[/\\]|(?:site|dist)-packages[/\\]|[/\\]lib[/\\]python\d|<frozen |/gems/|/vendor/"
        r"|node:|\(internal/",
        r"/rustc/|\.cargo/registry|/pkg/mod/|/src/(?:runtime|testing)/|^\s+\d+: +(?:0x\w+ - )?<?(?:std"
        r"|core|alloc|__rustc)::",
        r"^\s+at (?:java|javax|jdk|sun|scala|kotlin|junit|org\.(?:junit|gradle|apache\.maven"
        r"|springframework)|System)\.",
        r"\((?:<anonymous>|native)\)$|^/usr/include/|/libsanitizer/| in __libc_| as core::",
        r"^\s+at (?:module|bootstrap_node|node|timers)\.js:|\((?:module|bootstrap_node|node|timers|events)\.js:",
    ),
    BANNER: (r"^(?:_{3,} .*[^\s_].* _{3,}|_ .*[^\s_].* _|={3,} .* ={3,}|---- \S.* stdout ----|⎯{3,}.*)$",),
    POSITION: (r"^\s+\d+:\d+\s",),
    POINTER: (r"^\s*(?:-->|┌─|╭─\[?) ?\S+:\d",),
    QUOTE: (
        r"^\s*>? *\d+ *[|│]|^\s+[|│]|^\s*[~^]+[~^ -]*$",
        r"^\s*(?:= )?(?:note|help|hint)\b ?:|^\S+:\d+(?::\d+)?: note: |^\.\.\.$",
    ),
    CHANGE: (
        r"^(?:E )?\s*(?:[-+](?:$|[^-+])|(?:[<>]|\d+[-+])(?:$|\s))",
        r"(?i:^(?:E |#)?\s*(?:expected|received|actual|left|right|got|want|but was|found|required)\b[\w ]{0,12}:)",
    ),
    DIFF: (
        r"^\W*(?i:diff)\W*$|^--- \S+(?:\t|$)",
        r"^\s*(?:diff --git |@@ .*@@|--- [Ee]xpected|- Expected|\+ expected|Diff in )|^\d+(?:,\d+)?[acd]\d+(?:,\d+)?$",
    ),
    EPILOGUE: (
        r"^npm (?:ERR!|error) *(?:$|code ELIFE|errno|Exit status|This is |A complete log|Failed at the"
        r"|Make sure|If you do"
        r"|not with npm|Tell the author|You can get|Or if that|There is likely|Please include|argv"
        r"|node v|npm +v|   +\S)",
        r"recipe for target .* failed|^info Visit |^_+ coverage: |^Done\. Your build exited",
        r"^\[ERROR\] *(?:$|-> \[Help|\[Help|To see the full|Re-run Maven|For more information|After correcting)",
        r"^> Run with --|^> Get more help|^note: .*run with `RUST_BACKTRACE"
        r"|^For more information about (?:this|an) error",
    ),
    STEP_START: (r"^##\[group\]Run |^##\[section\]Starting: |^\$ \S|^\[Pipeline\] (?:sh|bat)$",),
    STEP_FAILED: (
        r"^The command .*(?:exited with [1-9]|failed and exited with)|^The command .* failed \d+ times",
        r"\" (?:failed and )?exited with [1-9]\d*(?:\.| during .*)$",  # the end of a command of many lines
        r"^##\[error\].*(?:exit code|exited with code|was canceled)",
        r"^ERROR: (?:Job failed|script returned exit code)|^Exited with code|Error: The command exited with status",
        r"^No output has been received in the last|^The job exceeded the maximum",
    ),
    JOB: (r"^Complete job name: ",),
}


@cache
def sign_reader() -> Callable[[str], int]:
    """A function from a line to its signs."""
    options = re2.Options()
    options.max_mem = 32 << 20  # room for the automaton's states, which are slow to rebuild
    patterns = re2.Set.SearchSet(options)
    for alternatives in _PATTERNS.values():
        patterns.Add("|".join(alternatives))
    patterns.Compile()
    match = patterns.Match

    def read(line: str) -> int:
        found = match(line[:READ_CHARS].encode())
        if gutter := GUTTER.match(line):
            found = {*(found or ()), *(match(line[gutter.end() : READ_CHARS].encode()) or ())}
        return _settled(tuple(found)) if found else 0

    return read


@lru_cache(maxsize=4096)
def _settled(found: tuple[int, ...]) -> int:
    """Drop the signs that another sign on the line explains away."""
    flags = list(_PATTERNS)
    signs = sum(flags[index] for index in found)
    if signs & TOTALS:
        signs |= SUMMARY
    if signs & PASSED and not signs & (FAILED | BAD_COUNT):  # a passing test may have any name
        return signs & (SUMMARY | TOTALS) or PASSED
    if signs & ZERO_COUNT and not signs & (BAD_COUNT | DIAGNOSTIC):
        signs &= ~(ALARM | TROUBLE | ERROR)
    if signs & (FRAME | POINTER):  # a function may have any name
        signs &= ~(ERROR | ALARM | TROUBLE | DIAGNOSTIC)
    if signs & QUOTE:  # quoted source may have any words
        signs &= ~(FAILURE | ALARM | TROUBLE | WARNING | DIAGNOSTIC)
    if signs & (FAILURE | WARNING | SUMMARY | ALARM | TROUBLE):
        signs &= ~ROUTINE
    return signs
