import copy
import json

import pytest

from tinyjuice import Engine, MemoryStore
from tinyjuice.text import json_text, jsonc

NUMBERS = ["1.10", "1e400", "-0", "-0.0", "9007199254740993", pytest.param("7" * 5000, id="5000 digits")]


@pytest.mark.parametrize("number", NUMBERS)
def test_both_readers_keep_a_number_as_written(number):
    text = f'{{"n": [{number}]}}'
    assert json_text.dumps(copy.deepcopy(json_text.loads(text))) == text
    assert json_text.compact(json_text.EXACT.decode(text)) == text.replace(" ", "")


@pytest.mark.parametrize("number", NUMBERS)
def test_a_table_keeps_a_number_as_written(number):
    text = "[" + ",".join(f'{{"id": {row}, "value": {number}}}' for row in range(60)) + "]"
    assert f"every row: value={number}\n" in Engine(MemoryStore()).compact(text, max_tokens=200 + len(number)).text


def test_other_libraries_can_write_what_was_read():
    values = json_text.loads(f"[1.10, -0, 9007199254740993, {'7' * 5000}]")
    assert json.loads(json.dumps(values, allow_nan=False)) == [1.1, 0, 9007199254740993, "7" * 5000]
    assert type(values[2]) is int


def test_blanking_moves_no_offset_and_spares_strings():
    text = '{"a": "//,]", /* " \n */ "b": [1, // ]\n],}'
    blanked = jsonc.blank_trailing_commas(jsonc.blank_comments(text, 0, len(text)), 0, len(text))
    assert json.loads(blanked) == {"a": "//,]", "b": [1]}
    assert blanked.index('"b"') == text.index('"b"')
