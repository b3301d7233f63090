"""Find the lines that a command line printed itself, such as a heading or `echo "exit=$?"`."""

import re
from collections.abc import Callable, Sequence
from itertools import compress, count, islice

from tinyjuice.shell.launchers import Argv

_OPTION = re.compile(r"-[neE]+")
_LINE_END = re.compile(r"\n|\\n")
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$\w+|\$[?!#$@*]|%[-\d.]*[sd]")  # ${PIPESTATUS[0]}, $code, $?, printf's %d
_EXIT_CODE = re.compile(r"\$\?|\$\{PIPESTATUS.*")
_MOST_LINES = 3  # for each line of an echo: more are chance likenesses


def echoed_lines(echoes: Sequence[Argv], lines: Sequence[str]) -> list[int]:
    """The indexes of the `lines` that these commands may have printed. The last stands in for one that is not found."""
    found: set[int] = set()
    last = [index for index, line in enumerate(lines) if line.strip()][-1:] if echoes else []
    for template in dict.fromkeys(template for argv in echoes for template in _templates(argv)):
        alike = list(compress(count(), map(_likeness(template), lines)))
        found.update(sorted(alike, key=lambda index: (len(lines[index]), -index))[:_MOST_LINES] or last)
    return sorted(found)


def complaints(programs: Sequence[str], lines: Sequence[str]) -> list[int]:
    """The first lines such as "cp: cannot stat" and "bash: line 1: cd: no such file"."""
    if not programs:
        return []
    opening = re.compile(rf"(?:\S*sh: (?:line \d+: |\d+: )?)?(?:{'|'.join(map(re.escape, programs))}): ")
    return list(islice(compress(count(), map(opening.match, lines)), _MOST_LINES))


def _likeness(template: str) -> Callable[[str], bool]:
    pieces = _VARIABLE.split(template)
    if len(pieces) == 1:  # the output before it may lack its last line end
        return lambda line: line.rstrip().endswith(template)
    if any(map(str.strip, pieces)):
        return lambda line: all(piece in line for piece in pieces)
    return lambda line: bool(_EXIT_CODE.fullmatch(template)) and line.strip().isdigit()


def _templates(argv: Argv) -> list[str]:
    words = [word for word in argv[1:] if not _OPTION.fullmatch(word)]
    text = " ".join(words[:1] if argv[0] == "printf" else words)
    return [line.strip() for line in _LINE_END.split(text) if line.strip()]
