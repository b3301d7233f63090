"""Jupyter notebooks as text: each cell under a "# %%" line, without outputs."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import islice, pairwise
from typing import Any

from tinyjuice.code.documents import sections
from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure
from tinyjuice.errors import DeclinedError
from tinyjuice.text.source import Source, well_formed
from tinyjuice.text.wording import counted

_CELL = re.compile(r"# %% (?P<name>cell \d+): (?P<kind>\w+)(?: (?P<extension>\.\w+))?")  # cell 3: code .py
_MAGIC = ("%", "!")
_MAX_ERROR_CHARS = 120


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


def structure(source: Source, read_code: Callable[[Source, Language], Structure]) -> Structure:
    """`source` is what `cells_of` gives. `read_code` takes the code alone, on its own lines, and its language."""
    lines = source.lines
    heads = {index: match for index, line in enumerate(lines) if (match := _CELL.match(line))}
    cells = []
    for first, stop in islice(pairwise([*heads, len(lines)]), MAX_DEFINITIONS):
        name, doc = heads[first]["name"], first + 1 if first + 1 < stop else None
        cells.append(Definition(name, "cell", first, first, first, stop - 1, name, doc=doc))

    def only(kind: str, filler: str) -> list[str]:
        kept = [filler] * len(lines)
        for cell in cells:
            kept[cell.first] = ""
            if heads[cell.first]["kind"] == kind:
                kept[cell.first + 1 : cell.last + 1] = lines[cell.first + 1 : cell.last + 1]
        return kept

    code_lines = ["" if line.startswith(_MAGIC) else line for line in only("code", "")]
    code_source = Source("\n".join([*code_lines, ""]))
    code_source.lines = code_lines  # a second split would copy every line
    kernel = language_for(next((head["extension"] for head in heads.values() if head["extension"]), ""))
    code = read_code(code_source, kernel) if kernel and kernel.family == "code" else Structure()
    # Other cells are stood in for by a rule, so that a section takes in the code under it.
    inner = [*sections(only("markdown", "***")), *code.definitions]
    for definition in inner:
        definition.offsets = None
        if definition.parent is None or definition.kind == "section":
            definition.parent = cells[bisect_right(cells, definition.first, key=lambda cell: cell.first) - 1]
    return Structure(
        sorted([*cells, *inner], key=lambda definition: definition.first),
        code.imports,
        failures=[cell.first for cell in cells if ", raised " in lines[cell.first]],
        caveat="" if code.damage else code.caveat,  # cells are full of syntax that only a kernel knows
    )
