"""Find the lines that a command line printed itself, such as a heading or `echo "exit=$?"`."""

import re
from collections.abc import Sequence

from tinyjuice.shell.launchers import Argv

_OPTION = re.compile(r"-[neE]+")
_LINE_END = re.compile(r"\n|\\n")
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$\w+|\$[?!#$@*]|%[-\d.]*[sd]")  # ${PIPESTATUS[0]}, $code, $?, printf's %d
_ADDED_CHARS = 200  # by variables, or by unfinished output before it
_MOST_LINES = 3  # for each line of an echo: more are chance likenesses


def echoed_lines(echoes: Sequence[Argv], lines: Sequence[str]) -> list[int]:
    """The indexes of the `lines` that these commands may have printed."""
    found: set[int] = set()
    for template in dict.fromkeys(template for argv in echoes for template in _templates(argv)):
        pieces = _VARIABLE.split(template)
        if len(pieces) == 1:  # the output before it may lack its last line end
            alike = [index for index, line in enumerate(lines) if line.rstrip().endswith(template)]
        elif any(map(str.strip, pieces)):
            alike = [index for index, line in enumerate(lines) if all(piece in line for piece in pieces)]
        else:  # nothing but variables, so only its place tells
            alike = [index for index, line in enumerate(lines) if line.strip()][-1:]
        alike = [index for index in alike if len(lines[index]) <= len(template) + _ADDED_CHARS]
        found.update(sorted(alike, key=lambda index: (len(lines[index]), -index))[:_MOST_LINES])
    return sorted(found)


def _templates(argv: Argv) -> list[str]:
    words = [word for word in argv[1:] if not _OPTION.fullmatch(word)]
    text = " ".join(words[:1] if argv[0] == "printf" else words)
    return [line.strip() for line in _LINE_END.split(text) if line.strip()]
