import json
import re

import pytest

from tinyjuice.reading import Target, readings_of
from tinyjuice.text.tokens import count_tokens

CODE = "import os\n\n\nclass Box:\n    def open(self):\n        return 1\n\n\ndef pack():\n    return 2\n"
GUIDE = "# Guide\n\n## Roots, flags and more\n\nfirst\n\n## C# notes\n\nsecond\n"


def rows(first, last):
    return "".join(f"row {number}\n" for number in range(first, last + 1))


@pytest.fixture
def read(call, root):
    files = {"a.py": CODE, "guide.md": GUIDE, "short.txt": rows(1, 9), "long.txt": rows(1, 3000), ".env": "KEY=1\n"}
    for name, text in files.items():
        (root / name).write_bytes(text.encode())
    return lambda **arguments: call("file_read", **arguments)


def next_call(text):
    spelled = re.search(r"next: file_read\((.*?)\)", text)
    return spelled and json.loads("{" + re.sub(r"(\w+)=", r'"\1": ', spelled[1]) + "}")


@pytest.mark.parametrize(
    ("suffix", "lines"),
    [
        *((":2-4", "2-4"), (":2-3,7-8", "2-3,7-8"), (":7-", "7-9"), (":6", "6"), (":6:8", "6"), (":6:8:", "6")),
        *(("#L2-L4", "2-4"), ("#L2", "2"), ("#L2C3-L4C1", "2-4"), (":L2-4", "2-4"), ("#", "1-9")),
    ],
)
def test_a_target_names_lines(read, suffix, lines):
    assert read(path=f"short.txt{suffix}") == read(path="short.txt", lines=lines)


@pytest.mark.parametrize(
    ("target", "symbols"),
    [
        ("a.py#Box.open", ["Box.open"]),
        ("a.py::Box::open", ["Box.open"]),
        ("a.py#open, pack", ["open", "pack"]),
        ("guide.md#Roots, flags and more", ["Roots, flags and more"]),
        ("guide.md#roots-flags-and-more", ["Roots, flags and more"]),
        ("guide.md#C# notes", ["C# notes"]),
    ],
)
def test_a_target_names_symbols(read, target, symbols):
    reply = read(path=target)
    assert not reply.is_error
    assert reply == read(path=re.split("[#:]", target)[0], symbols=symbols)


def test_a_drive_letter_is_part_of_the_path():
    assert readings_of(r"C:\src\a.py:3") == [Target(r"C:\src\a.py:3"), Target(r"C:\src\a.py", lines="3")]


def test_a_real_file_wins(read, root):
    (root / "a.py#pack").write_text("one\ntwo")
    assert [read(path="a.py#pack").text, read(path="a.py#pack:2").text] == ["one\ntwo", "two"]


def test_a_missing_target_suggests_the_file(read):
    assert read(path="shorts.txt:3:1").text == "shorts.txt does not exist. Did you mean short.txt?"


def test_each_file_has_one_heading_and_each_line_comes_once(read):
    reply = read(
        path="short.txt:7-8", paths=["a.py#pack", "short.txt:1-2", "./short.txt:2-3", "guide.md", "guide.md:1"]
    )
    assert reply.text == (
        f"[short.txt: 1-3,7-8 of 9 lines]\n{rows(1, 3)}[... 4-6]\n{rows(7, 8)}"
        f"[a.py: pack 9-10; of 10 lines]\ndef pack():\n    return 2\n[guide.md: 9 lines]\n{GUIDE}"
    )


@pytest.mark.parametrize("paths", ["short.txt:2", '["short.txt:2"]'])
def test_paths_may_be_a_string(read, paths):
    assert read(paths=paths).text == "[short.txt: 2-2 of 9 lines]\nrow 2\n"


def test_other_arguments_hold_where_a_target_is_silent(read):
    text = read(paths=["long.txt", "short.txt:5"], lines="2").text
    assert text == "[long.txt: 2-2 of 3000 lines]\nrow 2\n[short.txt: 5-5 of 9 lines]\nrow 5\n"


def test_a_bad_target_fails_alone(read, root):
    (root.parent / "outside.txt").write_text("KEY=2\n")
    bad = [".env:1", "../outside.txt#L1", "gone.py", "a.py#nothing", "short.txt:9-2", "guide.md:99"]
    reply = read(paths=[*bad, "short.txt:1", "."])
    assert not reply.is_error
    assert reply.text.count("\nError: ") == len(bad)
    assert "KEY=" not in reply.text
    assert "row 1\n[.]\n" in reply.text
    assert read(paths=bad).is_error


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("budget", [400, 2000])
def test_short_targets_leave_their_share_to_long_ones(read, budget, numbered):
    text = read(paths=["long.txt", "short.txt", "a.py"], max_tokens=budget, numbered=numbered).text
    assert budget * 0.8 < count_tokens(text) <= budget
    assert "row 9\n[a.py: 10 lines]" in text
    last = int(re.match(r"\[long.txt: 1-(\d+) of 3000 lines\]", text)[1])
    assert f"row {last}\n[page ends" in text
    assert next_call(text) == {"path": "long.txt", "lines": f"{last + 1}-3000"} | (
        {"numbered": True} if numbered else {}
    )


@pytest.mark.parametrize("mode", ["full", "stub"])
def test_targets_with_no_room_wait_for_the_next_call(read, root, mode):
    names = [f"f{number}.txt" for number in range(8)]
    for name in names:
        (root / name).write_text(rows(1, 900))
    text = read(paths=[*names, "short.txt"], max_tokens=500, mode=mode).text
    assert count_tokens(text) <= 500
    assert rows(1, 9) in text
    waiting = next_call(text.splitlines()[-1])
    assert [name for name in names if f"[{name}" not in text] == waiting["paths"]
    assert waiting.get("mode", "full") == mode


def test_numbered_symbols_have_their_true_numbers(read):
    assert read(path="a.py#open", numbered=True).text == "4: class Box:\n5:     def open(self):\n6:         return 1\n"
    assert read(path="a.py:1-2", numbered=True).text == "1: import os\n2:\n"


@pytest.mark.parametrize("target", ["big.py", "big.py#Big"])
def test_numbered_pages_fit_and_join_up(read, root, target):
    lines = ["class Big:", *(f"    é{number} = '1: {number}'" for number in range(150))]
    (root / "big.py").write_bytes("\r\n".join(lines).encode())
    arguments, pages = {"path": target, "numbered": True}, []
    while arguments:
        reply = read(**arguments, max_tokens=300)
        assert count_tokens(reply.text) + count_tokens(reply.note) <= 300
        pages.append(reply.text)
        arguments = next_call(reply.note)
    assert "".join(pages).splitlines() == [f"{number}: {line}" for number, line in enumerate(lines, 1)]


@pytest.mark.parametrize("budget", [200, 500, 900])
def test_a_page_of_very_many_ranges_fits_with_its_note(read, budget):
    ranges = [f"{first}-{first + 4}" for first in range(1000, 3000, 10)]
    reply = read(path="long.txt", lines=",".join(ranges), max_tokens=budget)
    assert count_tokens(reply.text) + count_tokens(reply.note) <= budget
    count, first = re.search(r"then your (\d+) ranges from (\S+) on", reply.note).groups()
    assert ranges[-int(count)] == first
    following = read(**next_call(reply.note)).text
    assert reply.text + following == read(path="long.txt", lines=",".join(ranges[: -int(count)])).text


@pytest.mark.parametrize(
    ("good", "bad"),
    [("a.py:1-2", "a.py#nothing"), ("a.py#pack", "a.py:99"), ("short.txt:2", "short.txt#name")],
)
def test_a_bad_target_does_not_spoil_a_good_one_in_the_same_file(read, good, bad):
    reply = read(paths=[good, bad])
    assert not reply.is_error
    assert reply.text == read(paths=[good]).text + read(paths=[bad]).text


def test_a_target_that_overrides_lines_says_so(read):
    reply = read(path="short.txt:2", lines="5-6")
    assert (reply.text, "not used, since path names its own part: lines" in reply.note) == ("row 2\n", True)
