"""What a terminal or a CI page would show of raw output: no colour, no runner timestamps, the last progress frame."""

import re

from tinyjuice.source import split_lines

# No alternative crosses a line end or another escape, so line numbers hold and matching stays linear.
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]"  # colour and cursor movement
    r"|[\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles, links and Buildkite's timestamps
    r"|[()][0-9A-B]|[=>78M])"  # character sets and keypad modes
)
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"
# A service's own timestamps are evidence, so only the exact shapes that CI runners add are removed:
# seven decimals on GitHub Actions and Azure Pipelines, six and a stream number on GitLab.
_RUNNER_STAMP = re.compile(rf"\n\ufeff?{_TIME}\.\d{{6}}(?:\dZ ?|Z \d\d[OE][ +]?)")
_JENKINS_STAMP = re.compile(rf"\n\[{_TIME}\.\d{{3}}Z\] ")
_GH_CLI_STAMP = re.compile(rf"\t\ufeff?{_TIME}\.\d{{7}}Z ?")  # after the job and step columns
_TRAVIS_STAMP = re.compile(r"travis_(?:time|fold):(?:start|end):[^\r\n]{0,300}\r")
_GITLAB_SECTION = re.compile(r"section_(?:start|end):\d+:[^\r\n]{0,300}\r")


def strip_colour(text: str) -> str:
    """Remove terminal escape sequences. Every line end stays."""
    return _ESCAPE.sub("", text) if "\x1b" in text else text


def clean_lines(text: str) -> list[str]:
    """One entry for each of `split_lines(text)`, with no "\\r" left in it."""
    if not text:
        return []
    # The added line ends keep a first stamp and a last line of nothing but colour like any other.
    plain = _strip_stamps(strip_colour("\n" + text.removeprefix("\ufeff") + "\n" * (not text.endswith("\n"))))
    lines = split_lines(plain)
    del lines[0]
    if "\r" in plain:
        return [_last_frame(line) if "\r" in (line := raw.rstrip("\r")) else line for raw in lines]
    return lines


def _strip_stamps(text: str) -> str:
    if "\r" in text:
        text = _GITLAB_SECTION.sub("\r", _TRAVIS_STAMP.sub("\r", text))
    text = _RUNNER_STAMP.sub("\n", text)
    if _GH_CLI_STAMP.search(text, 0, 1000):
        text = _GH_CLI_STAMP.sub("\t", text)
    return _JENKINS_STAMP.sub("\n", text) if "[Pipeline] " in text[:20_000] else text


def _last_frame(line: str) -> str:
    """A frame of spaces only wipes the one before it, which is then the last that said anything."""
    frame = line.rpartition("\r")[2]
    return line.rstrip().rpartition("\r")[2] if frame.isspace() else frame
