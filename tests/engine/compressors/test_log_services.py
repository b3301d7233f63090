"""Service logs: entries, events and their counts."""

import re
from itertools import product
from pathlib import Path

import pytest

from tinyjuice.compressors.log.columns import split_entry

SAMPLE = (Path(__file__).parents[3] / "fixtures/samples/log/service.log").read_text("utf-8")
NAMES = ["".join(letters) for letters in product("bdgkm", "aeiou", "lnrst", "aeo")]


def stamped(messages):
    return "".join(f"2025-03-04 09:{n // 60 % 60:02}:{n % 60:02} {message}\n" for n, message in enumerate(messages))


def test_each_event_is_shown_once_with_its_exact_count(engine):
    view = engine.compact(SAMPLE).text
    for wording in ("Served order", "Found product", "A query took"):
        (row,) = [row for row in view.split("\n") if wording in row]
        assert row.endswith(f"[×{SAMPLE.count(wording)}]")
    assert "09:03:27.019 WARN  [worker-4] shop.payments: The certificate of the gateway expires in 6 days\n" in view


def test_an_error_keeps_its_stack_trace_at_a_tight_budget(engine):
    view = engine.compact(SAMPLE, max_tokens=300).text
    assert "Could not save order 4812" in view and 'orders.py", line 88' in view and "UniqueViolation" in view


def test_in_a_crowded_log_the_severe_and_the_rare_come_first_with_their_lines(engine):
    common = [f"INFO {name} {name[::-1]} done" for name in NAMES[:200]] * 4
    messages = [*common[:300], "INFO rotated the signing key", *common[300:], *["ERROR lost the lease"] * 9, "INFO bye"]
    result = engine.compact(stamped(messages), max_tokens=500)
    assert "ERROR lost the lease [×9]" in result.text and "\n301: rotated the signing key\n" in result.text
    rows = re.findall(r"(?m)^(\d+): (.*?)(?: \[×4\])?$", result.body)
    assert all(messages[int(line) - 1].endswith(message) for line, message in rows)
    assert [int(line) for line, _ in rows] == sorted(int(line) for line, _ in rows)
    assert f"[{len(rows) + 2} of 203 distinct events" in result.footer


def test_names_are_merged_only_when_there_are_too_many_to_show(engine):
    def view(names):
        messages = [f"INFO session of {name} was opened" for name in names * (1500 // len(names))]
        return engine.compact(stamped([*messages, "INFO session of failover was opened", "INFO bye"])).text

    assert all(f"session of {name} was opened [×250]" in view(NAMES[:6]) for name in NAMES[:6])
    assert "session of bala was opened [×1500]" in view(NAMES) and "session of failover" in view(NAMES)


def test_a_status_code_tells_requests_apart(engine):
    line = '10.0.0.{} - - [04/Mar/2025:09:00:00 +0000] "GET /cart HTTP/1.1" {} 512\n'
    view = engine.compact("".join(line.format(n % 250, 503 if n == 400 else 200) for n in range(900))).text
    assert '" 503 512\n' in view and '" 200 512 [×899]' in view


def test_a_query_finds_one_entry_among_many_like_it(engine):
    text = stamped(f"INFO served order {n}" for n in range(1000, 3000))
    assert "served order 1777" in engine.compact(text, query="1777").text


@pytest.mark.parametrize(
    ("line", "level", "source"),
    [
        ("Mar  4 09:00:00 web1 sshd[812]: {}", "", "sshd"),
        ("2025-03-04 09:00:00,123 WARN [pool [1]] com.shop.Cart: {}", "WARN", "com.shop.Cart"),
        ("2025-03-04 09:00:00,123 - INFO  [main:Cart@77] - {}", "INFO", ""),
        ("2025-03-04T09:00:00.1Z ERROR 71 --- [exec-1] c.s.Cart   : {}", "ERROR", "c.s.Cart"),
        ("[Tue Mar 04 09:00:00 2025] [notice] {}", "NOTICE", ""),
        ("03-04 09:00:00.123  1702  2395 E Cart: {}", "ERROR", "Cart"),
        ("W0304 09:00:00.123456       1 cart.go:77] {}", "WARN", "cart.go"),
        ("2025/03/04 09:00:00 {}", "", ""),
        ("{}", "", ""),
    ],
)
def test_the_message_is_found_after_the_columns(line, level, source):
    message = "Could not reach 10.0.0.1 at 09:00:01: ERROR 7"
    assert split_entry(line.format(message)) == (level, source, message)
