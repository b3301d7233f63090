import re
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tinyjuice import Engine, InputError, MemoryStore, Original, TokenError
from tinyjuice.retrieval import excerpts
from tinyjuice.text.tokens import count_tokens

NUMBERED = "".join(f"row {number}\n" for number in range(1, 30_001))


def stored(text):
    store = MemoryStore()
    engine, token = Engine(store), store.put(text).token
    return lambda **arguments: engine.retrieve(token, **arguments)


def follow(retrieve, max_tokens, **arguments):
    """Every page, by making the call that each note names."""
    while True:
        page = retrieve(max_tokens=max_tokens, **arguments)
        assert count_tokens(page.text + page.note) <= max_tokens
        yield page.text
        if not page.note:
            return
        arguments = dict(re.findall(r'(lines|bytes)="([^"]+)"\)', page.note))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [("2-3", "row 2\nrow 3\n"), ("29999-", "row 29999\nrow 30000\n"), ("7, 20000-20000", "row 7\nrow 20000\n")],
)
def test_lines(lines, expected):
    assert stored(NUMBERED)(lines=lines).text == expected


def test_only_newline_ends_a_line():
    assert stored("a\rb\x0cc\u2028d\r\ne")(lines="2").text == "e"


@pytest.mark.parametrize("lines", ["0-3", "5-2", "x", "1-2,,3", "-4", "30001-30002"])
def test_bad_ranges_are_refused(lines):
    with pytest.raises(InputError, match="lines"):
        stored(NUMBERED)(lines=lines)


@given(st.text("a漢😀é\n", min_size=2), st.data())
def test_adjacent_byte_ranges_join_up_without_splitting_a_character(text, data):
    size = len(text.encode())
    cut = data.draw(st.integers(1, size - 1))
    retrieve = stored(text)
    assert retrieve(bytes=f"1-{cut}").text + retrieve(bytes=f"{cut + 1}-{size}").text == text


@pytest.mark.parametrize("text", [NUMBERED[:9000], "漢字😀" * 900, "a\r\n" + "long 😀 " * 700 + "\n\n  z  "])
def test_pages_join_up_to_the_original(text):
    pages = list(follow(stored(text), 200))
    assert len(pages) > 2
    assert "".join(pages) == text


def test_pages_of_several_ranges_join_up():
    retrieve = stored(NUMBERED)
    assert "".join(follow(retrieve, 200, lines="1-70,900-990")) == retrieve(lines="1-70,900-990").text


def test_blocks_agree_with_the_text():
    original = Original.of(NUMBERED)
    assert (original.line_count, original.text) == (30_000, NUMBERED)
    for line in (1, 7405, 7406, 14_000, 30_000):
        assert original.line_end(line - 1) == NUMBERED.index(f"row {line}\n")
        assert original.line_at(original.line_end(line) - 1) == line


def test_pattern_numbers_matches_with_context():
    assert stored(NUMBERED)(pattern="^row (1|3|900)$").text == (
        "1:row 1\n2-row 2\n3:row 3\n4-row 4\n5-row 5\n--\n"
        "898-row 898\n899-row 899\n900:row 900\n901-row 901\n902-row 902\n"
    )


def test_pattern_in_a_long_line_names_bytes_that_retrieve_it():
    retrieve = stored("漢" * 5000 + "needle" + "😀" * 5000)
    place, shown = re.fullmatch(r"1 bytes (\d+-\d+):(.*needle.*)\n", retrieve(pattern="needle").text).groups()
    assert retrieve(bytes=place).text == shown


def test_pattern_counts_what_does_not_fit():
    page = stored(NUMBERED)(pattern="00$", max_tokens=200)
    shown = page.text.count("\n")
    assert page.note.startswith(f'[{shown} of 300 matches; the next are at lines="{(shown + 1) * 100},')


def test_pattern_end_holds_before_crlf_and_empty_matches_advance():
    assert stored("a\r\n")(pattern="a$").text == "1:a\r\n"
    assert stored("a\n\n\nb\n")(pattern="x*").text == "1:a\n2:\n3:\n4:b\n"


WORDS = "größe\r\ncafé au lait\r\ncafe\u0301\r\nÜber\u00a0٤٢\r\ncafés $5\r\nplain\\\r\n"


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        (r"^\w+$", [1, 3]),
        (r"^[\w-]+$", [1, 3]),
        (r"^gr\W", []),
        (r"r\s\d+$", [4]),
        (r"^\S+$", [1, 3, 6]),
        (r"\bcafé\b", [2, 3]),
        (r"\bgr\b", []),
        (r"(?i)\büber\b|\bplain\b", [4, 6]),
        (r"\b(café|thé)\b", [2, 3]),
        (r"\b\w{4}\b", [2, 4]),
        ("(?i)GRÖẞE", [1]),
        ("cafe\u0301s", [5]),
        (r"(ße$|lait$)|\\$", [1, 2, 6]),
        (r"[$]5|\Q\w$\E", [5]),
    ],
)
def test_pattern_knows_letters_beyond_ascii_and_every_line_end(pattern, lines):
    assert re.findall(r"(?m)^(\d+):", stored(WORDS)(pattern=pattern).text) == list(map(str, lines))


def test_pattern_says_which_of_its_parts_know_only_ascii():
    assert r"only ASCII counts here for \b;" in stored(WORDS)(pattern=r"é\b au").note
    assert "[:alpha:]" in stored(WORDS)(pattern="^gr[[:alpha:]]").note
    assert "repeat so often" in stored(WORDS)(pattern=r"\w{1000}").note
    assert stored("plain\n")(pattern=r"x\b y").note == ""


def test_a_long_repeat_stays_ascii_only_where_every_script_would_be_slow():
    letters = "é" * 64 + "\n"
    assert stored(letters)(pattern=r"\w{64}").text == f"1:{letters}"
    long = stored(letters + "a short line\n" * 100_000)
    assert "repeat so often" in long(pattern=r"\w{64}").note
    assert long(pattern=r"\w{32}").text.startswith(f"1:{letters}")


def test_backtracking_pattern_just_fails_to_match():
    assert stored("a" * 100_000 + "!")(pattern="^(a+)+$").text.startswith("No line matches")


@given(st.text("ab\n", min_size=1, max_size=60), st.sampled_from(["a", "^$", "b$", "^ab*$", r"b\b"]))
def test_pattern_finds_every_line_wherever_the_strides_end(text, pattern):
    with mock.patch.object(excerpts, "_STRIDE_BYTES", 3):
        found = re.findall(r"(?m)^(\d+):", stored(text)(pattern=pattern).text)
    lines = text.removesuffix("\n").split("\n")
    assert found == [str(number) for number, line in enumerate(lines, 1) if re.search(pattern, line)]


def test_slow_search_gives_what_it_found_and_where_it_stopped(monkeypatch):
    monkeypatch.setattr(excerpts, "_SEARCH_SECONDS", -1)
    page = stored(NUMBERED)(pattern="^row (1|30000)$")
    assert page.text == "1:row 1\n2-row 2\n3-row 3\n"
    assert re.fullmatch(r"\[the search ran out of time before line 7\d{3}: simplify the pattern\]", page.note)


def test_huge_pattern_is_refused():
    with pytest.raises(InputError, match="at most 2,000 characters"):
        stored("a")(pattern="a" * 100_000)


def test_bad_pattern_says_why():
    with pytest.raises(InputError, match="Bad pattern: missing"):
        stored("a")(pattern="(a")


def test_query_puts_the_best_passage_first():
    text = NUMBERED[:690] + "\nthe pool is fine\n" + NUMBERED[:2000] + "\nConnectionPool exhausted\n" + NUMBERED[:500]
    retrieve = stored(text)
    place, passage = re.match(
        r"\[lines (\S+)\]\n([^\[]*)", retrieve(query="why exhaust connections pool").text
    ).groups()
    assert "ConnectionPool exhausted" in passage
    assert retrieve(lines=place).text == passage


def test_two_selectors_are_refused():
    with pytest.raises(InputError, match="at most one"):
        stored("a")(lines="1", query="a")


def test_malformed_unknown_and_expired_tokens_differ():
    store = MemoryStore(max_bytes=10)
    evicted = store.put("12345678").token
    store.put("abcdefgh")
    for token, word in [("../x", "Malformed"), ("0" * 16, "Unknown"), (evicted, "expired")]:
        with pytest.raises(TokenError, match=word):
            Engine(store).retrieve(token)


@pytest.mark.parametrize("word", ["try", "trying", "using", "dying", "skies"])
def test_a_query_finds_a_word_that_does_not_start_with_its_stem(word):
    store = MemoryStore()
    token = store.put("nothing here\n" * 40 + f"a line with {word} in it\n").token
    assert f"with {word} in" in Engine(store).retrieve(token, query=word).text
