"""Jupyter notebooks as text: each cell under a "# %%" line, without outputs."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from tinyjuice.code.languages import MARKDOWN, Language, language_for
from tinyjuice.code.model import MAX_DEFINITIONS, Definition, Structure
from tinyjuice.code.regions import Layout, Region, read_regions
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


def layout(source: Source) -> Layout:
    """`source` is what `cells_of` gives."""
    lines, starts = source.lines, source.starts
    heads = {index: match for index, line in enumerate(lines) if (match := _CELL.match(line))}
    kernel = language_for(next((head["extension"] for head in heads.values() if head["extension"]), ""))
    cells, regions = [], []
    for first, stop in islice(pairwise([*heads, len(lines)]), MAX_DEFINITIONS):
        name, doc = heads[first]["name"], first + 1 if first + 1 < stop else None
        cell = Definition(name, "cell", first, first, first, stop - 1, name, doc=doc)
        cells.append(cell)
        if heads[first]["kind"] == "markdown":
            regions.append(Region(starts[first + 1], starts[stop], MARKDOWN, cell))
        elif heads[first]["kind"] == "code" and kernel and kernel.family == "code":
            magics = [line for line in range(first + 1, stop) if lines[line].startswith(_MAGIC)]
            between = pairwise([first, *magics, stop])
            regions += [Region(starts[above + 1], starts[below], kernel, cell) for above, below in between]
    return Layout(
        Structure(cells, failures=[cell.first for cell in cells if ", raised " in lines[cell.first]]), regions
    )


def structure(source: Source, read: Callable[[Source, Language], Structure]) -> Structure:
    whole = read_regions(source, layout(source), read)
    sections = [each for each in whole.definitions if each.kind == "section"]
    firsts = [each.first for each in sections]
    for section in sections:  # each takes in the code cells under it, up to the next heading's cell
        place = bisect_right(firsts, section.last)
        following = sections[place] if place < len(sections) else None
        section.last = max(section.last, _last_before(following, source))
    # Cells are full of statements, and of syntax that only a kernel knows.
    return replace(whole, landmarks=[], exports=[], damage=[], caveat="" if whole.damage else whole.caveat)


def _last_before(heading: Definition | None, source: Source) -> int:
    line = heading.first - 1 if heading else len(source.lines) - 1
    while line > 0 and (not source.lines[line].strip() or _CELL.match(source.lines[line])):
        line -= 1
    return line
