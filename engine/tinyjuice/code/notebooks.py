"""Jupyter notebooks as text: each cell under a "# %%" line, without outputs."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from tinyjuice.code.documents import sections
from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure
from tinyjuice.errors import DeclinedError
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted

_CELL = re.compile(r"# %% (cell \d+): (\w+)(?: (\.\w+))?")  # as in "# %% cell 3: code .py"
_MAGIC = ("%", "!")
_MAX_ERROR_CHARS = 120


class _Cell(NamedTuple):
    first: int
    stop: int
    name: str
    kind: str
    extension: str | None


def cells_of(text: str) -> str:
    """Raises DeclinedError unless `text` is a notebook."""
    try:
        notebook = json.loads(text.removeprefix("\ufeff"), object_hook=_without_data)
        extension = notebook.get("metadata", {}).get("language_info", {}).get("file_extension", ".py")
        cells = [_cell_text(number, cell, extension) for number, cell in enumerate(notebook["cells"], 1)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DeclinedError("not a readable notebook") from error
    if not cells:
        raise DeclinedError("the notebook has no cells")
    return well_formed("".join(cells))


def _without_data(record: dict[str, Any]) -> dict[str, Any] | str:
    """Each output shrinks to its error as soon as it is read, since outputs are most of a notebook."""
    if "output_type" not in record:
        return record
    error = f"raised {record['ename']}: {record.get('evalue', '')}" if "ename" in record else ""
    return " ".join(error[:_MAX_ERROR_CHARS].split()).removesuffix(":")


def _cell_text(number: int, cell: dict[str, Any], extension: str) -> str:
    facts = [f"code {extension}" if cell["cell_type"] == "code" else cell["cell_type"]]
    if outputs := cell.get("outputs"):
        facts.append(f"{counted(len(outputs), 'output')} left out")
        facts += [error for error in outputs if error and isinstance(error, str)]
    source = "".join(cell.get("source", ""))
    return f"# %% cell {number}: {', '.join(facts)}\n{source}".removesuffix("\n") + "\n"


def structure(source: Source, read_code: Callable[[Source, str], Structure]) -> Structure:
    """`source` is what `cells_of` gives. `read_code` takes the code alone, on its own lines, and its extension."""
    lines = source.lines
    cells = _cells(lines)[:MAX_DEFINITIONS]
    if not cells:
        return Structure()
    code_lines = ["" if line.startswith(_MAGIC) else line for line in _only("code", cells, lines)]
    code_source = Source("\n".join([*code_lines, ""]))
    code_source.lines = code_lines  # a second split would copy every line
    code = read_code(code_source, next((cell.extension for cell in cells if cell.extension), ""))
    found = [Definition(name, "cell", first, first, first, stop - 1, name) for first, stop, name, _, _ in cells]
    for each in found:
        each.doc = each.first + 1 if each.last > each.first else None
    # Other cells are stood in for by a rule, so that a section takes in the code under it.
    inner = [*sections(_only("markdown", cells, lines, "***")), *code.definitions]
    firsts = [cell.first for cell in cells]
    for definition in inner:
        definition.offsets = None
        if definition.parent is None or definition.kind == "section":
            definition.parent = found[bisect_right(firsts, definition.first) - 1]
    return Structure(
        sorted([*found, *inner], key=lambda definition: definition.first),
        code.imports,
        failures=[first for first in firsts if ", raised " in lines[first]],
        caveat="" if code.damage else code.caveat,  # cells are full of syntax that only a kernel knows
    )


def _cells(lines: list[str]) -> list[_Cell]:
    found = {index: match for index, line in enumerate(lines) if (match := _CELL.match(line))}
    return [_Cell(first, stop, *found[first].groups()) for first, stop in pairwise([*found, len(lines)])]


def _only(kind: str, cells: list[_Cell], lines: list[str], filler: str = "") -> list[str]:
    kept = [filler] * len(lines)
    for cell in cells:
        kept[cell.first] = ""
        if cell.kind == kind:
            kept[cell.first + 1 : cell.stop] = lines[cell.first + 1 : cell.stop]
    return kept
