"""Turn `include` and `exclude`, as people write them, into ripgrep's options."""

import os
import re
from collections.abc import Sequence

_BRACES = re.compile(r"\{[^{}]*\}")
_SPACED_COMMA = re.compile(r"\s*,\s*")
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^{]*\}|[^\[]*\])")  # in "a,b", but not in "{a,b}" or "[a,b]"
_OPTIONAL_BRACES = re.compile(r"\{(?:,[^{}]*|[^{}]*,)\}")  # {,x} or {x,}
_ROUTE_PART = re.compile(r"\[([\w.]{2,})\]")  # [id].tsx is a real name in many web projects
_SYNTAX = re.compile(r"[][*?{}\\!]")


def choosing(include: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"--iglob={each}" for glob in include if not glob.startswith("!") for each in _spellings(glob))


def refusing(include: Sequence[str], exclude: Sequence[str]) -> tuple[str, ...]:
    globs = [*exclude, *(glob for glob in include if glob.startswith("!"))]
    return tuple(f"--iglob=!{each}" for glob in globs for each in _spellings(glob.removeprefix("!")))


def pruning(paths: Sequence[str]) -> tuple[str, ...]:
    """Options that keep ripgrep out of these paths, apart from those that no glob can spell."""
    spellable = (path for path in paths if not set(path) & set("!\\") and path.isprintable())
    return tuple("--glob=!/" + _SYNTAX.sub(r"[\g<0>]", path) for path in spellable)


def _spellings(glob: str) -> list[str]:
    """A glob holds at any depth unless it starts with "/" or "./", and a folder's name stands for all that is in it."""
    spellings = []
    for reading in _readings(glob):
        pattern = reading.strip().replace(os.sep, "/").rstrip("/")
        if pattern not in ("", "."):
            pattern = pattern.removeprefix(".") if pattern.startswith(("/", "./")) else f"**/{pattern}"
            spellings += [pattern, f"{pattern}/**"]
    return spellings


def _readings(glob: str) -> list[str]:
    """The glob itself, since a name may hold a comma or a space, and what else it may mean."""
    tight = _BRACES.sub(lambda braces: "{" + _SPACED_COMMA.sub(",", braces[0][1:-1].strip()) + "}", glob)
    listed = _COMMA_OUTSIDE_BRACKETS.split(tight)  # "*.js, *.tsx"
    if not all("*" in each or "/" in each or "." in each for each in listed):
        listed = [tight]  # "Smith, John.txt" is one name
    shortened = [_OPTIONAL_BRACES.sub("", each) for each in listed]  # ripgrep drops the empty choice of "*.ts{,x}"
    bracketed = [_ROUTE_PART.sub(r"[[]\1[]]", each) for each in listed]
    return list(dict.fromkeys([glob, *listed, *shortened, *bracketed]))
