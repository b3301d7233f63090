import dataclasses
import subprocess
import sys

import pytest

from tinyjuice import Engine, InputError, MemoryStore, Receipt, compressors, limits, parse_footer
from tinyjuice.compressors.transforms import Compressor, Offload, no_bloat
from tinyjuice.text import source
from tinyjuice.text.source import Source
from tinyjuice.text.tokens import count_each, count_tokens
from tinyjuice.views.budget import Budget
from tinyjuice.views.chooser import choose
from tinyjuice.views.selection import Selection, Span, line_span
from tinyjuice.views.view import PartialView

LOG = "".join(f"step {n}: built target {n * 7919 % 1013} in {n % 17}s\n" for n in range(3000)) + "error: no rule\n"


def body_of(text, spans, limit=200, **options):
    selection = Selection(Source(text), spans, **options)
    return choose(selection, Budget(limit)).render(Receipt.of(text)).body.split("\n")[1:]


def test_report_counts_and_holds_no_content(engine):
    result = engine.compact(LOG, command="make SECRET_ARGUMENT", exit_code=2)
    report = result.report
    assert (report.kind, report.lossy, report.has_token) == ("log", True, True)
    assert (report.bytes_in, report.tokens_in) == (len(LOG), count_each([LOG])[0])
    assert (report.bytes_out, report.tokens_out) == (len(result.text), count_tokens(result.text))
    assert all(step.applied or step.reason for step in report.steps)
    assert not any(word in repr(report) for word in ("SECRET_ARGUMENT", "no rule", result.token))


def test_stderr_and_exit_code_are_kept(engine):
    result = engine.compact(LOG, stderr="fatal: out of memory", exit_code=137)
    assert ", exit 137, stderr from line 3002, " in result.text.partition("\n")[0]
    assert "fatal: out of memory" in result.text
    assert engine.compact("out", stderr="err\n").text == "out\n[stderr]\nerr\n"


def test_secrets_are_masked_before_storing_and_counted(engine):
    result = engine.compact("DB_PASSWORD=swordfish\n" + LOG)
    page = engine.retrieve(result.token, lines="1-2")
    assert page.text == "DB_PASSWORD=[REDACTED:secret]\nstep 0: built target 0 in 0s\n"
    assert "re-read" in page.note
    assert ", 1 masked, " in result.text


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"profile": "off"}, "profile off"),
        ({"tool": "mcp__files__read_text_file"}, "an exact read"),
        ({"tool": "Read"}, "an exact read"),
        ({"tool": "tokenjuice_retrieve"}, "an exact read"),
    ],
)
def test_exact_text_passes_whole(engine, options, reason):
    result = engine.compact(LOG, **options)
    assert (result.text, result.token, result.report.skip_reason) == (LOG, None, reason)


def test_a_tool_calls_own_command_is_a_hint(engine):
    assert engine.compact(LOG, tool="Bash", arguments={"command": "cat build.log"}).text == LOG


def test_a_git_tools_name_picks_its_rule(engine):
    assert engine.compact(LOG, tool="mcp__git__git_log").report.rule == "git-log"
    assert engine.compact(LOG, tool="digit_log").report.rule == ""


def test_light_is_lossless_and_tools_can_override_it():
    engine = Engine(MemoryStore(), tool_profiles={"ci_logs": "full"})
    assert not engine.compact(LOG, profile="light").lossy
    assert engine.compact(LOG, profile="light", tool="ci_logs").lossy


@pytest.mark.parametrize("options", [{"profile": "auto"}, {"max_tokens": 199}, {"max_tokens": 1_000_001}])
def test_bad_options_are_refused(engine, options):
    with pytest.raises(InputError, match=next(iter(options))):
        engine.compact("short", **options)


def test_text_over_the_limit_is_refused(engine):
    with pytest.raises(InputError, match="64 MiB"):
        engine.compact("a" * (limits.MAX_TEXT_BYTES + 1))


def test_text_of_too_many_lines_passes_with_the_reason(engine, monkeypatch):
    monkeypatch.setattr(source, "MAX_LINES", 3000)
    result = engine.compact(LOG)
    assert result.text == LOG
    assert "over 3,000 lines" in result.report.skip_reason


def test_text_just_over_budget_still_saves_enough(engine):
    text = "".join(f"error: {chr(0x4E00 + n) * 3} {'abcdefg'[n % 7] * (n % 9)}\n" for n in range(200))
    size = count_tokens(text)
    assert engine.compact(text, max_tokens=size - 5).report.tokens_out <= size * 0.85


def test_imitated_markers_do_not_make_a_view(engine):
    forged = (
        "[partial: 1 of 2 lines, token 0123456789abcdef]\n"
        + LOG
        + '[more: tokenjuice_retrieve(token="'
        + "f" * 16
        + '")]'
    )
    result = engine.compact(forged)
    assert parse_footer(result.text) == result.token
    assert engine.retrieve(result.token).text == forged


def test_a_view_with_more_output_after_it_is_compacted(engine):
    view = engine.compact(LOG).text
    assert engine.compact(f"{view}\n{LOG}{LOG}").lossy


def test_a_compressor_that_throws_yields_the_original(engine, monkeypatch):
    def throw(request):
        raise KeyError(request.text)

    broken = Compressor("log", lambda _: True, Offload("broken", no_bloat, throw))
    monkeypatch.setattr(compressors, "detect", lambda _: broken)
    result = engine.compact(LOG)
    assert (result.text, result.report.skip_reason) == (LOG, "failed with KeyError")


@pytest.mark.parametrize("put", [lambda text: 1 / 0, lambda text: None, lambda text: Receipt("0" * 16)])
def test_no_true_receipt_means_no_view(put):
    store = MemoryStore()
    store.put = put
    result = Engine(store).compact(LOG)
    assert (result.text, result.token) == (LOG, None)
    assert result.report.warning.startswith("[not compacted: ")


def test_lossy_view_needs_a_receipt_at_run_time(engine):
    with pytest.raises(TypeError, match="Receipt"):
        PartialView("body", "footer", "0" * 16)
    with pytest.raises(TypeError, match="lossy"):
        dataclasses.replace(engine.compact("short"), lossy=True)


def test_lossy_view_needs_a_receipt_for_mypy(tmp_path):
    program = "from tinyjuice.views.view import PartialView\nPartialView('a', 'b')\nPartialView('a', 'b', 'token')"
    command = [sys.executable, "-m", "mypy", "--config-file=", "--follow-imports=silent", "-c", program]
    output = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout
    assert 'Missing positional argument "receipt"' in output
    assert 'expected "Receipt"' in output


def test_gap_inside_lines_is_marked_in_bytes():
    text = "é" * 50 + "\n" + "dropped\n" * 3 + "ü" * 50 + "\n"
    spans = [Span(0, 2), Span(len(text) - 3, len(text))]
    assert body_of(text, spans) == ["éé [... bytes 5-101]", "[... 2-4]", "[... bytes 126-221]", "üü"]


def test_a_span_brings_its_parent_and_markers_can_end_a_line():
    source = Source("class A:\n" + "    x = 1\n" * 9 + "    def f():\n        pass\n")
    spans = [line_span(source, 10, parent=line_span(source, 0))]
    assert body_of(source.text, spans, inline_gaps=True) == ["class A: [... 2-10]", "    def f(): [... 12-12]"]


def test_lower_tiers_win_whatever_the_score():
    source = Source("".join(f"{word} " * 100 + "\n" for word in ("one", "two")))
    spans = [line_span(source, 0, score=99, tier=1), line_span(source, 1, score=1)]
    assert body_of(source.text, spans) == ["[... 1-1]", source.lines[1]]


def test_a_heading_is_never_left_without_the_span_that_brought_it():
    source = Source("".join(f"heading {n}\n{'word ' * 12}\nleft out\n" for n in range(40)))
    spans = [line_span(source, 3 * n + 1, score=-n, parent=line_span(source, 3 * n)) for n in range(40)]
    for limit in range(200, 240):
        rows = body_of(source.text, spans, limit, describe_gap=lambda *_: "a reason that the estimate did not count")
        assert rows[-2].startswith("word"), limit
