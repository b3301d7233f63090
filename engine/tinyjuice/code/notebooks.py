"""Jupyter notebooks as text: each cell under a "# %%" line, without outputs."""

import json
import re
from bisect import bisect_right
from typing import Any

from tinyjuice.code.documents import sections
from tinyjuice.code.model import Definition, Structure
from tinyjuice.errors import DeclinedError
from tinyjuice.source import Source, well_formed

_CELL = re.compile(r"# %% (cell \d+): (\w+)(?: (\.\w+))?")
_MAGIC = ("%", "!")


def cells_of(text: str) -> str:
    """Raises DeclinedError unless `text` is a notebook."""
    try:
        notebook = json.loads(text.removeprefix("\ufeff"))
        extension = notebook.get("metadata", {}).get("language_info", {}).get("file_extension", ".py")
        cells = [_cell(number, cell, extension) for number, cell in enumerate(notebook["cells"], 1)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DeclinedError("not a readable notebook") from error
    if not cells:
        raise DeclinedError("the notebook has no cells")
    return well_formed("".join(cells))


def _cell(number: int, cell: dict[str, Any], extension: str) -> str:
    facts = [f"code {extension}" if cell["cell_type"] == "code" else cell["cell_type"]]
    if outputs := cell.get("outputs"):
        facts.append(f"{len(outputs)} output{'s' * (len(outputs) > 1)} left out")
        facts += [f"raised {output['ename']}" for output in outputs if "ename" in output]
    source = "".join(cell.get("source", ""))
    return f"# %% cell {number}: {', '.join(facts)}\n{source}" + "\n" * (bool(source) and not source.endswith("\n"))


def code_of(cells: Source) -> tuple[Source, str]:
    """The code alone, on its own lines, and its language's extension."""
    code = ["" if line.startswith(_MAGIC) else line for line in _only("code", cells.lines)]
    extension = next((match[3] for line in cells.lines if (match := _CELL.match(line)) and match[3]), "")
    return Source("\n".join(code)), extension


def structure(cells: Source, code: Structure) -> Structure:
    lines = cells.lines
    starts = [(index, match[1]) for index, line in enumerate(lines) if (match := _CELL.match(line))]
    if not starts:
        return Structure()
    firsts = [first for first, _ in starts]
    found = []
    for (first, name), stop in zip(starts, [*firsts[1:], len(lines)], strict=True):
        found.append(Definition(name, "cell", first, first, first, stop - 1, name))
        found[-1].doc = first + 1 if stop > first + 1 else None
    # Other cells are stood in for by a rule, so that a section takes in the code under it.
    inner = [*sections(_only("markdown", lines, "***")), *code.definitions]
    for definition in inner:
        definition.offsets = None
        if definition.parent is None or definition.kind == "section":
            definition.parent = found[bisect_right(firsts, definition.first) - 1]
    return Structure(sorted([*found, *inner], key=lambda definition: definition.first), code.imports)


def _only(kind: str, lines: list[str], filler: str = "") -> list[str]:
    kept, is_wanted = [], False
    for line in lines:
        if match := _CELL.match(line):
            is_wanted = match[2] == kind
        kept.append("" if match else line if is_wanted else filler)
    return kept
