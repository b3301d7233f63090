import pytest

from tinyjuice.text import count_tokens
from tinyjuice_mcp.audit import follow_ups
from tinyjuice_mcp.audit.follow_ups import Knowledge

LINES = [f"    total = total + price_of(item_{number:03})" for number in range(200)]


def after_a_view(lines=LINES):
    knowledge = Knowledge()
    knowledge.show("\n".join(lines[:10]), "\n".join(lines), "the read")
    return knowledge


def test_an_omitted_name_fetches_the_lines_around_it_once():
    knowledge = after_a_view()
    [fetch] = knowledge.write("The fault is at item_100.")
    assert (fetch.origin, fetch.facts) == ("the read", ("item_100",))
    assert fetch.tokens == count_tokens("\n".join(LINES[80:121]))
    assert knowledge.write("item_100, and item_120 beside it") == []


@pytest.mark.parametrize("written", ["item_003 was shown", "price_of was too", "never_printed is new", "plain total"])
def test_what_needed_no_omitted_text_is_free(written):
    assert after_a_view().write(written) == []


def test_a_name_that_the_agent_had_from_elsewhere_is_free():
    knowledge = after_a_view()
    knowledge.tell("Please look at item_100.")
    knowledge.show("a.py:7: item_150", "a.py:7: item_150", "a search")
    assert knowledge.write("item_100 and item_150") == []


@pytest.mark.parametrize("prefix", ["", "src/a.py:12:", "12-", "+"])
def test_a_line_of_plain_words_counts_however_it_is_prefixed_or_indented(prefix):
    knowledge = after_a_view([*LINES, f"{prefix}  return the sum of all parts"])
    [fetch] = knowledge.write("-\treturn the sum of all parts")
    assert fetch.facts == ("returnthesumofallparts",)


def test_no_more_is_kept_than_a_context_holds(monkeypatch):
    monkeypatch.setattr(follow_ups, "_CONTEXT_CHARS", 10_000)
    knowledge = after_a_view()
    knowledge.show("", "\n".join(LINES).replace("item", "part"), "a later read")
    assert [fetch.origin for fetch in knowledge.write("item_100 part_100")] == ["a later read"]
