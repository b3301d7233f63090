import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tinyjuice import Engine, MemoryStore
from tinyjuice.shell.ends import head_and_tail
from tinyjuice.text.tokens import count_tokens
from tinyjuice.views.budget import Budget
from tinyjuice.views.presenting import Subject, present


def view_of(text, tokens, store=None):
    budget = Budget(tokens)
    view = present(head_and_tail(text, budget, ""), budget, store or MemoryStore(), Subject(text, "log", "ends")).view
    assert count_tokens(f"{view.body}\n{view.footer}") <= tokens
    return view


@settings(max_examples=15)
@given(st.sampled_from(["\n", "\r\n", "  \n\n"]), st.integers(200, 3000))
def test_head_gap_and_tail_rebuild_the_text(line_end, tokens):
    text, store = "".join(f"行 {number} 🙂{line_end}" for number in range(3000)), MemoryStore()
    view = view_of(text, tokens, store)
    head, lines, tail = re.split(r"\[\.\.\. (\d+-\d+)\]\n", view.body.partition("\n")[2] + "\n")
    assert head + Engine(store).retrieve(view.receipt.token, lines=lines).text + tail == text
    assert min(count_tokens(head), count_tokens(tail)) > (tokens - 100) / 4


def test_one_long_line_keeps_both_ends():
    body = view_of("START" + "語x" * 100_000 + "END", 200).body
    assert re.fullmatch(r"\[partial: .*\]\nSTART[語x]+ \[\.\.\. bytes \d+-\d+\]\n[語x]+END", body)
