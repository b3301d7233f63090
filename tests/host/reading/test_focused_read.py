import re

import pytest

from tinyjuice import parse_footer
from tinyjuice.text.tokens import count_tokens


def function(name, *lines, filler=8):
    body = [*lines, *(f"total = step(total, {number}, 'plain work')" for number in range(filler))]
    return f"def {name}(total):\n" + "".join(f"    {line}\n" for line in body)


FUNCTIONS = {
    **{f"chore_{number}": function(f"chore_{number}") for number in range(40)},
    "send": function("send", "pool.flush_all()"),
    "describe": function("describe", "# flush_all is called elsewhere"),
    "refund": function("refund", "if is_expired_card(total): raise Declined('card has expired')"),
    "is_expired_card": function("is_expired_card", filler=2),
    "settle": function("settle", filler=300) + "    round_currency(total)\n    return total\n",
    "retry": function("retry", "wait(MAX_DELAY)"),
}
CODE = "import ledger\n\nMAX_DELAY = 30\n\n" + "\n\n".join(FUNCTIONS.values())


@pytest.fixture
def read(call, root):
    def read(query, text=CODE, **arguments):
        (root / "shop.py").write_bytes(text.encode())
        return call("file_read", **{"path": "shop.py", "query": query} | arguments)

    return read


@pytest.mark.parametrize(
    ("query", "whole"),
    [
        ("chore_7", {"chore_7"}),
        ("chore_7 send", {"chore_7", "send"}),
        (r"def send\(|\bchore_3\b|retry", {"send", "chore_3", "retry"}),
        ("flush_all", {"send"}),
        ("flush_|nowhere", {"send"}),
        ("MAX_DELAY", {"retry"}),
        ("a refund is declined when the card has expired", {"refund", "is_expired_card"}),
    ],
)
def test_what_matters_comes_in_full_and_the_rest_by_name(read, query, whole):
    view = read(query).text
    assert {name for name, text in FUNCTIONS.items() if text in view} == whole
    assert "chore_20, chore_21" in view
    assert "import ledger" not in view
    assert count_tokens(view) < 800


def test_a_very_long_function_shows_its_matching_parts(read):
    view = read("settle() has the wrong currency").text
    assert "def settle(total):\n[... " in view
    assert "    round_currency(total)\n" in view
    assert count_tokens(view) < 600
    assert FUNCTIONS["settle"] in read("settle").text


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("numbered", [False, True])
def test_markers_and_numbers_give_true_lines(read, numbered, ending):
    view = read("send|round_currency|chore_0|retry", CODE.replace("\n", ending), numbered=numbered).text
    lines, number = CODE.splitlines(), 1
    for row in view.splitlines()[1:-1]:
        if gap := re.match(r"\[\.\.\. (\d+)-(\d+)", row):
            assert int(gap[1]) == number
            number = int(gap[2])
        else:
            assert row == (f"{number}: {lines[number - 1]}".rstrip() if numbered and row else lines[number - 1])
        number += 1
    assert number == len(lines) + 1


def test_what_is_not_there_is_said(read):
    assert "[not in this file: no_such_thing]" in read("send|no_such_thing").text
    assert "[no definition matches the query]" in read("zebra").text


def test_uses_that_are_not_shown_are_counted(read):
    assert re.search(r"\[also used on lines [\d, ]+ and \d+ more\]", read("step(").text)


def test_a_short_file_comes_whole(read):
    text = FUNCTIONS["send"] + FUNCTIONS["refund"] + FUNCTIONS["retry"]
    assert read("send", text).text == text


def test_a_small_budget_holds(read):
    view = read("settle|send|refund", max_tokens=200).text
    assert count_tokens(view) <= 200
    assert parse_footer(view)


def test_a_mode_keeps_its_outline(read):
    assert "def chore_20(total): [... " in read("send", mode="stub").text


def test_a_range_of_the_same_file_joins_the_view(read):
    view = read("send", paths=["shop.py:1"]).text
    assert "import ledger" in view
    assert FUNCTIONS["send"] in view


def test_one_long_line_of_data_does_not_make_a_file_minified(read):
    view = read("send", text=f"{CODE}\nLOGO = '{'abcd ' * 80_000}'\n", numbered=True).text
    assert ", focused, " in view
    assert re.search(r"^\d+: +pool.flush_all", view, re.MULTILINE)


@pytest.mark.parametrize("query", [".icon-700:before", "wifi"])
def test_minified_code_gives_the_definition_and_not_the_start_of_its_line(read, root, query):
    rules = [f".icon-{number}:before{{content:'{'wifi' if number == 700 else 'x'}'}}" for number in range(900)]
    (root / "icons.min.css").write_text("".join(rules))
    view = read(query, path="icons.min.css").text
    assert rules[700] in view
    assert count_tokens(view) < 200


def test_a_name_may_hold_punctuation(read, root):
    functions = {
        name: f"function {name} {{\n" + f"    Write-Output 'Get the Item {name[-2:]}'\n" * 8 + "}\n"
        for name in (f"{verb}-Item{number}" for verb in ("Get", "Set") for number in range(10, 30))
    }
    (root / "items.ps1").write_text("\n".join(functions.values()))
    view = read("Get-Item17|Set-Item23", path="items.ps1").text
    assert {name for name, text in functions.items() if text in view} == {"Get-Item17", "Set-Item23"}


def test_a_matching_element_comes_with_what_it_holds_and_the_others_by_identity(read, root):
    plugins = {
        name: f"  <plugin>\n    <artifactId>{name}</artifactId>\n    <configuration>\n"
        + "".join(f"      <option{number}>some value</option{number}>\n" for number in range(6))
        + "    </configuration>\n  </plugin>\n"
        for name in ("maven-surefire", *(f"tool-{number}" for number in range(30)))
    }
    (root / "pom.xml").write_text(f"<project>\n{''.join(plugins.values())}</project>\n")
    view = read("surefire", path="pom.xml").text
    assert plugins["maven-surefire"] in view
    assert "tool-7, tool-8" in view
    assert plugins["tool-7"] in read("", path="pom.xml#tool-7").text


def test_a_components_styles_are_named_only_if_they_match(read, root):
    styles = "".join(f".rule{number} {{\n  color: red;\n  margin: 0 auto;\n}}\n" for number in range(90))
    (root / "a.vue").write_text(f"<script>\nfunction go() {{}}\n</script>\n<style>\n{styles}</style>\n")
    assert ".rule" not in read("go", path="a.vue").text


def test_the_footer_offers_one_definition(read, call):
    view = read("is_expired_card").text
    lines = re.search(r'lines="([\d-]+)"', view.splitlines()[-1])[1]
    assert call("tokenjuice_retrieve", token=parse_footer(view), lines=lines).text == FUNCTIONS["refund"]
