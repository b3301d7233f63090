"""What one line says, in the words that widespread tools share. One pass of one automaton reads all its signs."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import compress, count

import re2

from tinyjuice.text.failures import CAUSES, ERROR_LABELS, SEVERE_LEVELS, any_of
from tinyjuice.text.paths import LIBRARY_PATH
from tinyjuice.text.titles import OPENINGS

READ_CHARS = 600  # a line says what it is near its start
_PATTERNS: dict[int, str] = {}


def _sign(*alternatives: str) -> int:
    """A new bit flag, for lines that match any of these RE2 patterns. An enum would cost more than the matching."""
    flag = RED << (len(_PATTERNS) + 1)
    _PATTERNS[flag] = "|".join(alternatives)
    return flag


def _loosely_opens(pattern: str) -> str:
    """For a sign that only says where to try `pattern`. Each step of a long count would multiply the states."""
    return "^(?:" + re.sub(r"\{(?:\d+,)?\d\d+\}", "*", pattern) + ")"


# What a build tool, container or CI runner writes before every line that it passes on.
GUTTER = re.compile(
    r"\[(?:[A-Za-z][\w:-]{1,20}|\d\d:\d\d:\d\d(?:\.\d+)?)\] "  # sbt, Maven, Ant, gulp: [info], [09:00:00]
    r"|#\d+ \d+\.\d+ "  # BuildKit: #7 0.312
    r"|[a-z][\w.-]{0,40}[-_]\d+ +\| "  # Compose: web-1 |
    r"|npm (?:ERR!|error) "
    r"|[\d:.]{12} STD(?:OUT|ERR) (?:\[\S+\] )?\w+:(?: |$)"  # Terragrunt: 09:00:00.123 STDOUT [prod] tofu:
    r"|[@a-z][\w/-]{0,40}:[a-z][a-z:-]{0,20}: "  # Turborepo: web:build:
    r"|[A-Za-z][^\t:]{0,80}\t[A-Z][^\t:]{0,80}\t"  # the job and step columns of `gh run view --log`
)
_FILE = r"[\w.@/\\~+-]*[\w)\]]\.[A-Za-z]\w*"  # src/cart.py
_BAD = r"(?i:fail(?:ed|ing|ures?|s)?|errors?|errored|problems?|offen[sc]es?|issues?|violations?)"
_WORD_START, _WORD_END = r"(?:^|[^\w/.=-])", r"(?:$|[^\w/.-]|\.+(?:\s|$))"  # not in a path, a flag or a dotted name
_MAKE_ERROR = r"^g?make(?:\[\d+\])?: \*\*\* .*Error \d"  # make[1]: *** [all] Error 2
_TROUBLES = any_of(
    *CAUSES,
    "not (?:allowed|defined|supported)|does not|doesn't|did not|should|must be|too (?:long|many|large)",
    "un(?:used|defined|known|resolved|supported|authorized)|invalid|incompatible|missing|broken|forbidden",
    "exceptions?|violations?|assert|(?:un)?expected|actual|received:|mismatch(?:ed)?",
)
_ACTIVITIES = any_of(
    "Compiling|Checking|Download(?:ing|ed)|Fetching|Installing|Extracting|Resolving|go: downloading|inflating:",
    "Collecting|Using cached|Requirement already satisfied|copying|creating",  # pip
    r"Unpacking|Preparing to unpack|Selecting previously|Setting up|Processing triggers|(?:Get|Hit|Ign):\d+",  # apt
    "(?:Creating|Cloning|Destroying) test database",  # Django
    "Receiving objects|remote: (?:Count|Compress|Enumerat)ing",  # git
)

RED = 1  # printed in red, which only the raw text shows
FAILED = _sign(  # names a test or target that failed
    r"(?:^|[\s\[(])(?:FAIL|FAILED|TIMEOUT)(?:$|[\s\]):!])",  # --- FAIL: TestCart
    r"^\s*(?:not ok\b|[✗✘✖✕×●❌⨯] *\S|\[FAIL|\[-\] |\(fail\) |\d+\) \S)",  # not ok 3, ✗ adds, 1) Cart adds
    r"^_+ _*[^\s_].* _+$|^ERROR:? \S+(?:\.py\b|::| \(\S+\)$)",  # ___ test_add ___, ERROR test_cart.py
    r"^---- \S.* stdout ----|<<< (?:FAILURE|ERROR)!|^Test Case .* failed",  # Cargo, Maven, XCTest
    r"\*\*\*(?:Failed|Exception|Timeout)|\.\.\.Failed$|\.\.\. ERROR$",  # CTest, unittest
    r"^\s*Failed \S+ \[|^rspec \S+:\d|^#\s+Failed test",  # .NET, RSpec, Perl
    r"^(?:Failure|Error):$|^\W*(?:\d+\. )?(?:Failure|Error)(?: \(|: .*\(@)",  # Minitest, testthat
    r"^(?:Failure|Error) (?:->|→) |^(?:FAIL|ERROR) in \(",  # Busted, Clojure
    r" \[(?:\w+ )?failed\]$|\S {3,}ERROR$",  # shop [build failed], and a verdict in a column of its own
)
ERROR = _sign(  # states an error
    # "a.c:3:error: ", "error[E0308]: " and "error TS2322: ", but not "std::error::Error"
    rf"(?i:(?:^|[^\w/.:-]|:\d+:){any_of(*ERROR_LABELS, 'failure')}(?:\[\w+\]| [a-z]*\d+)? ?:(?:[^:]|$))",
    r"\w(?:Error|Exception|Failure|Failed)(?::(?:[^:]|$)|$| \[)",  # KeyError: 'id'
    rf"(?:^|[\s\[(|:=\"]){any_of(*SEVERE_LEVELS, 'FAILURE', 'ERR!')}(?:$|[\s\])|:\"])",  # [FATAL], npm ERR!
    r"(?i:\[(?:error|fatal)\]|^\s*(?:error|fatal)\b[^.\w-]|level=\"?(?:error|fatal))",  # [error], level=fatal
    r"^e: |^E: |^! \w|^E(?: {2,}|$)|^\s+\d+:\d+\s+error\b|^CONFLICT \(",  # Kotlin, apt, TeX, pytest, ESLint, git
    r"^\S+\.go:\d+:\d+: ",  # cart.go:3:7: undefined: tax, since Go's compiler has no levels
    r"panicked at|Traceback \(most recent|^\s*Caused by:|^Exception in |^\s*\*\* \(\w",  # the last is Elixir's
    r"(?i:segmentation fault|core dumped|bus error|stack overflow|out of memory|access violation)",
    r"\bSIG(?:SEGV|ABRT|KILL|BUS)\b|\bKilled\b|DATA RACE",
    r"undefined reference|command not found|[Aa]ssertion\b.* failed|Failed asserting|Failure/Error",
    r"^No output has been received|exceeded the maximum (?:time|log|execution)",  # a CI runner gave up
)
ALARM = _sign(  # says "error" or "failed" in passing
    r"(?i:\bexit(?:ed|ing)? (?:with )?(?:code|status):? [1-9]|\bcould not be (?:resolved|found))",
    rf"(?i:{_WORD_START}(?:errors?|fail(?:s|ed|ing|ures?)?|fatal|abort(?:ed|ing)|crashed){_WORD_END})",
)
TROUBLE = _sign(f"(?i:{_WORD_START}{_TROUBLES}{_WORD_END})")  # has a word that often comes with an error
WARNING = _sign(
    r"(?i:(?:^|[^\w/.-])(?:warn|warning|deprecated|deprecation)(?:$|[\s:\[\]|\"!]))",  # [WARN], warning:
    r"\wWarning:|⚠|^w: |^W: |\b[1-9]\d* (?:\w+ severity )?vulnerabilit",  # UserWarning:, 3 high severity vuln...
)
DIAGNOSTIC = _sign(  # opens with a place, perhaps after a short label: "a.c:3:7: ", "a.ts(3,7): ", "A.java:[3,7] "
    rf"^(?:\S{{1,12}} +)?\s*(?:[A-Z]:)?{_FILE}(?:: ?\d+(?::\d+)?(?::| - |$)|[: ]?[(\[]\d+(?:, ?\d+)?[)\]]:?)"
)
LOCATION = _sign(rf"{_FILE}(?::\d|\(\d+[,)]|\", line \d|:line \d| line \d|:\[\d)")  # has a place anywhere: a.c:3
TOTALS = _sign(  # a summary that counts tests
    r"^[=\s]*(?:\d+ \w+, )*\d+ (?:passed|failed|errors?|skipped|xfailed|xpassed|deselected)\b.* in \d",  # pytest
    r"^=+ no tests ran|^Ran \d+ tests?\b|^FAILED \(\w+=\d",  # pytest, unittest
    r"^OK \(\d+ tests?|^(?:FAILURES|ERRORS)!$|^Tests: \d+,",  # PHPUnit
    r"^test result: |^\s*Summary \[.*tests? run|\bTests: succeeded \d",  # Cargo, nextest, ScalaTest
    r"^\s*(?:Tests?|Test Suites|Test Files):? +\d+ (?:passed|failed|skipped|total|todo)",  # Jest, Vitest
    r"^\s*\d+ (?:passing|failing|pending)\b|^\s*\d+ (?:passed|failed|flaky)(?: \(.*\))?$",  # Mocha, Playwright
    r"^(?:\d+ doctests?, )?\d+ (?:examples?|tests?|runs?|specs?|scenarios?), \d+ \w",  # 12 examples, 1 failure
    r"^(?:#|ℹ) (?:tests|pass|fail) +\d+$|^Result: (?:PASS|FAIL)|^Files=\d+, Tests=\d+",  # TAP, Perl
    r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$|^\d+ tests? completed",  # Maven, Gradle
    r"^(?:ok|FAIL) *\t\S+\s|^(?:Passed|Failed)! +- |^\d+% tests passed",  # Go, .NET, CTest
    r"^\[  (?:PASSED|FAILED)  \] \d+ tests?|Executed \d+ tests?, with",  # GoogleTest, XCTest
)
SUMMARY = _sign(  # a known runner's totals or verdict
    r"^\s+Finished .*target\(s\)|^error: could not compile|^OK(?: \(.*\))?$",  # Cargo, unittest
    r"\bBUILD (?:SUCCESS|SUCCESSFUL|FAILURE|FAILED)\b|\*\* (?:TEST|BUILD) \w+ \*\*",  # Maven, Gradle, Xcode
    r"^Build (?:succeeded|FAILED)|^\s+\d+ (?:Warning|Error)\(s\)|^\d+ errors?(?: generated\.)?$",  # MSBuild, Clang
    r"^\s*Found \d+ errors?\b|^Success: no issues|^All checks passed|^✖ \d+ problems?|^\d+ files? inspected",  # linters
    r"^added \d+ packages?|^Successfully (?:installed|built) |compiled (?:successfully|with \d+)|\bbuilt in \d",
    r"^Plan: \d+ to \w+, ",  # Plan: 1 to add, 0 to change
    _MAKE_ERROR,
)
BAD_COUNT = _sign(  # counts one failure or more
    rf"(?:^|[\s(,])[1-9]\d* (?:(?i:tests?|specs?|checks?|suites?) )?{_BAD}"  # "3 tests failed",
    r"(?:$|[,.;:!)(]| in | \(| found| gen| out| of| \|)",  # but not "3 failed logins"
    r"\b(?i:failures?|errors?|failed|fail) ?[:=] *[1-9]\d*(?:$|[,;) ])",  # Failures: 3
    r"^(?:#|ℹ) fail +[1-9]|\bfailed [1-9]\d*(?:,| and )",  # "# fail 3", "failed 3, canceled 0"
    _MAKE_ERROR,
)
ZERO_COUNT = _sign(rf"\b(?:0|[Nn]o|without) (?:tests? )?{_BAD}\b|\b{_BAD} ?[:= ] *0\b")  # no errors, failed=0
PASSED = _sign(  # names a test that passed or was skipped
    r"^\s*(?:[✓✔√○↓]|ok +\d|# Subtest: |(?:PASS|PASSED|SKIP|SKIPPED|XFAIL)\b)",  # ✓ adds, ok 3
    r"^\s*(?:--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT|NAME))|^\?\s.*\[no test files",  # Go
    r"\s(?:PASSED|SKIPPED|XFAIL)(?:$|\s)|^(?:\S+ )?[.sx]+ *\[ *\d+%\]$|^\.{8,}",  # test_cart.py ..s. [ 40%]
    r"\.\.\. ?(?:ok|OK|ignored|skipped|Passed|Skipped)\b|\.\.\.+ +Passed ",  # test adds ... ok
    r"^\[ +(?:RUN|OK) +\]|^Test Case .* (?:passed|started)|^\s*Passed \S+ \[",  # GoogleTest, XCTest, .NET
    r"\S(?: {2,}|: )(?:OK|ok|PASS|\[ ?OK ?\])(?: \([\d.]+ ?m?s\))?$",  # adds: OK (0.2s)
    r"Tests run: \d+, Failures: 0, Errors: 0, .*Time elapsed",  # Maven, for one class
)
PROGRESS = _sign(
    rf"^\s*(?:\[(?:INFO|info)\] +|[-•] )?{_ACTIVITIES} ",  # [INFO] Downloading cart.jar
    r"^\[ *\d+(?:%|/\d+| of \d+)\] (?:Building|Built|Compiling|Linking|Generating)",  # [3/40] Linking shop
    r"^[0-9a-f]{12}: (?:Pull|Wait|Verif|Download|Already|Extract)|^#\d+ (?:sha256:|DONE|CACHED|extracting)",  # Docker
    r"^##\[(?:endgroup|debug)\]|^make(?:\[\d+\])?: (?:Entering|Leaving)|^checking .*\.\.\. ",  # CI, make, configure
    r"^> Task \S+(?: [A-Z-]*[ETD]-\w+)?$",  # > Task :app:jar UP-TO-DATE, but not FAILED
)
FRAME = _sign(  # of a stack trace
    r"^\s+at \S.*(?::\d+|\)$)|\s\sat \S+ \(\S+:\d+\)$|^\s+\.\.\. \d+ more",  # at Cart.add(Cart.java:3)
    r"^\s*❯ (?:\S+ )?\S+:\d+:\d+$|^\s+(?:async )?[\w.<>]+ \(\S+:\d+:\d+\)$",  # Vitest, and add (cart.js:3:7)
    r"^\s*File \".*\", line \d|^\S+:\d+: in \S+$|^\s+from \S+:\d+|^\s*(?:# )?\S+:\d+:in [`']",  # Python, Ruby
    r"^\S+:\d+:\d+: +required (?:from|by) |^In file included from |^/\S+\.\w+:\d+$",  # C++, and /app/Cart.php:3
    r"^\s*#\d+ +(?:0x|/)|^\s+\d+: +(?:0x|\S+::|<.*>::)|^\t\S+\.go:\d+|^\s+Error Trace:",  # #1 0x4a2, Rust, Go
)
LIBRARY = _sign(  # a path or a name in someone else's code
    LIBRARY_PATH,
    r"[/\\]lib[/\\]python\d|<frozen |/gems/|/pkg/mod/|/src/(?:runtime|testing)/",  # Python, Ruby, Go
    r"/rustc/|\.cargo/registry|^\s+\d+: +(?:0x\w+ - )?<?(?:std|core|alloc|__rustc)::| as core::",  # Rust
    r"^\s+at (?:java|javax|jdk|sun|scala|kotlin|junit|org\.(?:junit|gradle|apache\.maven|springframework)|System)\.",
    r"^/usr/include/|/libsanitizer/| in __libc_|node:|\(internal/|\((?:<anonymous>|native)\)$",  # C, Node
    r"^\s+at (?:module|bootstrap_node|node|timers)\.js:|\((?:module|bootstrap_node|node|timers|events)\.js:",
)
BANNER = _sign(  # a title between rules, which opens a section: ___ test_add ___, === FAILURES ===
    r"^(?:_{3,} .*[^\s_].* _{3,}|_ .*[^\s_].* _|={3,} .* ={3,}|---- \S.* stdout ----|⎯{3,}.*)$"
)
POSITION = _sign(r"^\s+\d+:\d+\s")  # opens with line:column, under a heading that names the file
POINTER = _sign(r"^\s*(?:-->|┌─|╭─\[?) ?\S+:\d")  # gives the place of the finding on the line above: --> a.rs:3
QUOTE = _sign(  # part of a diagnostic at any indent
    r"^\s*>? *\d+ *[|│]|^\s+[|│]|^\s*[~^]+[~^ -]*$|^\.\.\.$",  # "12 | let x", and the ^^^ under it
    r"^\s*(?:= )?(?:note|help|hint)\b ?:|^\S+:\d+(?::\d+)?: note: ",  # "= help: ", "a.c:3: note: "
)
CHANGE = _sign(  # a row of a diff, or a value that an assertion compared
    r"^(?:E )?\s*(?:[-+](?:$|[^-+])|(?:[<>]|\d+[-+])(?:$|\s))",  # "+ new", "< old", "12- old"
    r"(?i:^(?:E |#)?\s*(?:expected|received|actual|left|right|got|want|but was|found|required)\b[\w ]{0,12}:)",
)
STOPPED_AT = _sign(r"^>   ")  # pytest's mark on the line of source that failed
DIFF = _sign(  # opens a diff
    r"^\W*(?i:diff)\W*$|^--- \S+(?:\t|$)|^\d+(?:,\d+)?[acd]\d+(?:,\d+)?$",  # "Diff:", "--- a.txt", "3,4c3"
    r"^\s*(?:diff --git |@@ .*@@|--- [Ee]xpected|- Expected|\+ expected|Diff in )",
)
EPILOGUE = _sign(  # a wrapper that only repeats that something under it failed
    r"^npm (?:ERR!|error) *(?:$|code ELIFE|errno|Exit status|argv|node v|npm +v|   +\S|A complete log|Failed at the"
    r"|This is |Make sure|If you do|not with npm|Tell the author|You can get|Or if that|There is likely"
    r"|Please include)",
    r"recipe for target .* failed|^info Visit |^_+ coverage: |^Done\. Your build exited",  # make, Yarn, pytest, Travis
    r"^\[ERROR\] *(?:$|-> \[Help|\[Help|To see the full|Re-run Maven|For more information|After correcting)",
    r"^> Run with --|^> Get more help|^note: .*run with `RUST_BACKTRACE|^For more information about (?:this|an) error",
)
STEP_START = _sign(r"^##\[group\]Run |^##\[section\]Starting: |^\$ \S|^\[Pipeline\] (?:sh|bat)$")  # of a CI job
STEP_FAILED = _sign(
    r"^The command .*(?:exited with [1-9]|failed and exited with| failed \d+ times)",  # Travis
    r"\" (?:failed and )?exited with [1-9]\d*(?:\.| during .*)$",  # the end of a command of many lines
    r"^No output has been received in the last|^The job exceeded the maximum",
    r"^##\[error\].*(?:exit code|exited with code|was canceled)",  # GitHub Actions, Azure Pipelines
    r"^ERROR: (?:Job failed|script returned exit code)|^Exited with code|Error: The command exited with status",
)
JOB = _sign(r"^Complete job name: ")
PLANNED = _sign(r"^\s*# \S.* (?:(?:will|must) be|has moved to) \w")  # in a plan: "# db.main will be created"
DESTRUCTIVE = _sign(r"\S (?:will|must) be (?:destroyed|replaced|deleted)(?: *$|, | due to )")  # and one that loses data
GUTTERED = _sign(_loosely_opens(GUTTER.pattern))  # may have a gutter
TITLE = _sign(_loosely_opens(OPENINGS))  # may open or close a section

FAILURE = FAILED | ERROR | BAD_COUNT
ROUTINE = PASSED | PROGRESS
LAYOUT = GUTTERED | TITLE  # these hold whatever a line's words turn out to mean


@cache
def _matcher() -> Callable[[bytes], list[int] | None]:
    options = re2.Options()
    options.max_mem = 64 << 20  # room for the automaton's states, which are slow to rebuild
    patterns = re2.Set.SearchSet(options)
    for pattern in _PATTERNS.values():
        patterns.Add(pattern)
    patterns.Compile()
    return patterns.Match  # type: ignore[no-any-return]


def signs_of(lines: list[str]) -> list[int]:
    """The signs of each line. It is read both whole and from behind its gutter."""
    match = _matcher()
    found = [match(line[:READ_CHARS].encode()) for line in lines]
    signs = [_settled(tuple(each)) if each else 0 for each in found]
    for index in compress(count(), map(GUTTERED.__and__, signs)):
        gutter = GUTTER.match(lines[index])
        if gutter and (behind := match(lines[index][gutter.end() : READ_CHARS].encode())):
            signs[index] = _settled((*(found[index] or ()), *behind))
    return signs


@lru_cache(maxsize=4096)
def _settled(found: tuple[int, ...]) -> int:
    """Drop the signs that another sign on the line explains away."""
    flags = list(_PATTERNS)
    signs = sum(flags[index] for index in set(found))
    if signs & TOTALS:
        signs |= SUMMARY
    if signs & PASSED and not signs & (FAILED | BAD_COUNT):  # a passing test may have any name
        return signs & (LAYOUT | (SUMMARY | TOTALS if signs & SUMMARY else PASSED))
    if signs & ZERO_COUNT and not signs & (BAD_COUNT | DIAGNOSTIC):
        signs &= ~(ALARM | TROUBLE | ERROR)
    if signs & (FRAME | POINTER):  # a function may have any name
        signs &= ~(ERROR | ALARM | TROUBLE | DIAGNOSTIC)
    if signs & QUOTE:  # quoted source may have any words
        signs &= ~(FAILURE | ALARM | TROUBLE | WARNING | DIAGNOSTIC)
    if signs & (FAILURE | WARNING | SUMMARY | ALARM | TROUBLE | DESTRUCTIVE):
        signs &= ~ROUTINE
    return signs
