import json
import re
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[3] / "fixtures/samples"
PYTHON = (SAMPLES / "code/inventory.py").read_text("utf-8")
NOTEBOOK = (SAMPLES / "notebook/rainfall.ipynb").read_text("utf-8")


def test_source_over_budget_becomes_its_stub(engine):
    result = engine.compact(PYTHON, arguments={"path": "inventory.py"}, query="withdraw", max_tokens=600)
    assert result.report.kind == "code"
    assert "def load(path):" in result.text
    assert "the quantity must be positive" in result.text
    assert "csv.DictReader" not in result.text
    assert engine.retrieve(result.token).text == PYTHON


def test_source_within_budget_is_left_alone(engine):
    assert engine.compact(PYTHON, arguments={"path": "inventory.py"}).text == PYTHON


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("", PYTHON),
        ("a.py", "".join(f"tests/a.py::test_{number} PASSED in 0.1 s\n" for number in range(200))),
        ("a.py", "diff --git a/a.py b/a.py\n@@ -0,0 +1,99 @@\n" + re.sub("(?m)^", "+", PYTHON)),
        ("a.py", "".join(f"{number}:{line}\n" for number, line in enumerate(PYTHON.split("\n"), 1))),
        ("a.sh", "".join(f"step {number} done\n" for number in range(400))),
        ("a.json", "[" + ",\n".join(f'{{"id": {number}}}' for number in range(400)) + "]"),
    ],
    ids=["no path", "test run", "diff", "matches", "script output", "JSON rows"],
)
def test_other_text_is_not_claimed(engine, path, text):
    assert engine.compact(text, arguments={"path": path}, max_tokens=300).report.kind != "code"


def test_a_notebook_shows_its_cells_and_stays_retrievable(engine):
    result = engine.compact(NOTEBOOK)
    assert "totals = filled.groupby(months)" in result.text
    assert "# %% cell 6: code .py, 1 output left out, raised KeyError" in result.text
    assert "2024-01-05" not in result.text
    source_token = re.search(r'the source is tokenjuice_retrieve\(token="(\w+)"', result.text)[1]
    assert engine.retrieve(source_token).text == NOTEBOOK


@pytest.mark.parametrize("padding", [1, 400], ids=["parsed", "too large to parse"])
def test_a_long_notebook_keeps_headings_functions_and_errors_before_plain_cells(engine, padding):
    error = {"output_type": "error", "ename": "KeyError", "evalue": "'rain'\nmore", "traceback": ["long"]}
    cells = [{"cell_type": "code", "source": ["show(frame)\n"] * padding, "outputs": []} for _ in range(200)]
    cells += [
        {"cell_type": "markdown", "source": ["## Results"]},
        {"cell_type": "code", "source": ["def total(frame):\n", "    return frame.sum()"]},
        {"cell_type": "code", "source": ["total(frame)"], "outputs": [error]},
    ]
    view = engine.compact(json.dumps({"cells": cells, "nbformat": 4}), max_tokens=400).text
    assert all(part in view for part in ("## Results", "def total(frame):", "raised KeyError: 'rain' more"))
    assert ("too large to parse" in view) == (padding > 1)
