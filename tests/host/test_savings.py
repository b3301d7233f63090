import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tinyjuice.text.tokens import count_tokens
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.savings import record_usage
from tinyjuice_mcp.savings.summary import summarise
from tinyjuice_mcp.storage import ledger
from tinyjuice_mcp.tools.dispatch import call_tool

LINE = "step {0}: built private_target {1} from its sources\n"


def log(lines):
    return "".join(LINE.format(n, n * 7919 % 1013) for n in range(lines)) + "error: no rule\n"


def compact(runtime, text, tool="build", client="", **options):
    result = runtime.context().engine.compact(text, **options)
    runtime.record(tool, result.report, seconds=0.01, token=result.token, client=client)
    return result


def totals(runtime):
    return {name: figure.value for name, figure in summarise(runtime.ledger).totals.items()}


def stats(*flags):
    return CliRunner().invoke(cli, ["stats", *flags], catch_exceptions=False).output


def test_baseline_is_capped_and_retrievals_are_subtracted(runtime, call):
    huge, other = compact(runtime, log(100_000)), compact(runtime, log(900))
    pages = [call("tokenjuice_retrieve", token=huge.token, lines=lines).text for lines in ("1-100", "200-300")]
    shown = huge.report.tokens_out + other.report.tokens_out
    net = 25_000 + other.report.tokens_in - shown - sum(map(count_tokens, pages)) - 2 * 1500
    assert huge.report.bytes_in > 5_000_000
    assert totals(runtime)["net_tokens_saved"] == net
    assert totals(runtime)["retrieved_tokens"] == sum(map(count_tokens, pages))
    assert totals(runtime)["retrieval_turn_tokens"] == 2 * 1500
    assert totals(runtime)["saved_on_results_over_host_limit"] == 25_000 - huge.report.tokens_out
    assert summarise(runtime.ledger).compressors.rows == [
        {"compressor": huge.report.compressor, "views": 2, "percent_retrieved": 50, "net_tokens_saved": net}
    ]


def test_a_search_or_a_map_is_not_credited_with_its_own_listing(runtime, call, root):
    for number in range(80):
        (root / f"step_{number}.py").write_text(f"def build_{number}():\n    return 'target {number}'\n")
    call("search_read", query="target", max_tokens=300)
    call("file_read", path=".", max_tokens=300)
    assert [record.tokens_in > record.tokens_out for record in runtime.ledger.calls()] == [True, True]
    figures = totals(runtime)
    assert (figures["net_tokens_saved"], figures["bytes_in"]) == (0, figures["bytes_out"])
    assert figures["baseline_tokens"] == figures["shown_tokens"] > 0


def test_records_of_the_released_format_are_charged_for_turns(tmp_path):
    released = shutil.copytree(Path(__file__).parents[2] / "fixtures/stores/v1", tmp_path / "copy")
    assert totals(Runtime({"store": str(released)}))["net_tokens_saved"] == 25_000 - 414 - 15 - 1500


def test_each_host_has_its_own_cap(runtime):
    report = compact(runtime, log(3000), client="codex-mcp-client").report
    compact(runtime, log(3000), tool="Bash", client="claude-code")
    compact(runtime, log(3000), client="gemini-cli-mcp-client")
    baselines = [call.baseline_tokens for call in runtime.ledger.calls()]
    assert baselines == [10_000, *(report.tokens_in * size // report.bytes_in for size in (30_000, 40_000))]


def test_unchanged_text_saves_and_costs_nothing(runtime, call, root):
    compact(runtime, log(5000), profile="off")
    (root / "a.txt").write_text(log(50))
    call("file_read", path="a.txt")
    assert (totals(runtime)["calls"], totals(runtime)["net_tokens_saved"]) == (2, 0)


def test_records_are_bounded(runtime, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_RECORDS", 3)
    for tool in "abcde":
        compact(runtime, "short", tool=tool)
    assert [call.tool for call in runtime.ledger.calls()] == ["c", "d", "e"]


def test_records_hold_no_content_and_outlive_originals():
    runtime = Runtime()
    result = compact(runtime, log(900), command="make private_argument")
    call_tool(runtime, runtime.context(), "tokenjuice_retrieve", {"token": result.token, "pattern": "private_"})
    runtime.store.purge()
    written = b"".join(path.read_bytes() for path in runtime.store.path.parent.glob("*savings*"))
    assert b"private_" not in written
    assert result.token.encode() not in written
    assert json.loads(stats("--json"))["totals"]["views"] == {"value": 1, "basis": "counted"}


def test_money_needs_a_price_and_host_usage_is_measured():
    compact(Runtime(), log(900))
    record_usage(input_tokens=1200, output_tokens=30)
    assert "price" not in stats()
    figures = json.loads(stats("--json", "--price", "3"))["totals"]
    assert figures["net_value_at_your_price"]["value"] == pytest.approx(
        figures["net_tokens_saved"]["value"] * 3e-6, abs=1e-4
    )
    assert figures["host_input_tokens"] == {"value": 1200, "basis": "measured"}


def test_tool_names_stay_text_in_the_page_and_the_terminal(tmp_path):
    compact(Runtime(), log(900), tool="<script>[/b]")
    stats("--html", str(tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text()
    assert "&lt;script&gt;" in page
    assert not any(word in page for word in ("<script", "http:", "https:"))
    assert page.count("<rect") == 1
    assert "<script>[/b]" in stats()


def test_no_records_says_so():
    assert "No calls are recorded yet." in stats()


def test_a_net_loss_is_said_and_drawn():
    runtime = Runtime()
    token = compact(runtime, log(400)).token
    for _ in range(2):
        call_tool(runtime, runtime.context(), "tokenjuice_retrieve", {"token": token})
    net = totals(runtime)["net_tokens_saved"]
    assert f"{-net:,} tokens of context lost" in stats()
    assert "tokenjuice_retrieve" in stats()
    assert f">{net:,}</text>" in stats("--html")


@pytest.mark.parametrize("flag", ["--days", "--price"])
@pytest.mark.parametrize("number", ["nan", "inf"])
def test_numbers_must_be_finite(flag, number):
    assert "finite" in stats(flag, number)
