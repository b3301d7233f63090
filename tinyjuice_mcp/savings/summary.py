"""Add the ledger up. Every figure says how it is known."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tinyjuice_mcp.storage.ledger import LISTINGS, RETRIEVAL, Call, Ledger
from tinyjuice_mcp.storage.originals import DAY_SECONDS

Basis = Literal["counted", "measured", "estimated"]

TURN_TOKENS = 1_500  # what one more turn costs in tokens of context, since the whole context is sent again

BASES = (
    "counted: exact. measured: timed here, or reported by the host. estimated: o200k tokens, which only approximate "
    "other models' counts. Net saving is what the host would have shown, less what was shown, less each retrieval and "
    f"{TURN_TOKENS:,} tokens for its turn. A search or a map is credited with nothing. "
    "A result over the host's limit counts as that limit; a host that moves it to a file would first have shown less."
)
_RECENT_CALLS = 20


@dataclass(frozen=True, slots=True)
class Figure:
    value: float
    basis: Basis


@dataclass(frozen=True, slots=True)
class Table:
    bases: dict[str, Basis]
    """How each numeric column is known."""
    rows: list[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Summary:
    totals: dict[str, Figure]
    compressors: Table
    days: Table
    recent: Table
    skipped: Table


def summarise(ledger: Ledger, *, days: float | None = None, price: float | None = None) -> Summary:
    """`price` is the user's, for a million input tokens."""
    since = time.time() - days * DAY_SECONDS if days else 0
    calls = [_without_hidden_listing(call) for call in ledger.calls(since)]
    totals = _totals(calls)
    if price is not None:
        totals["net_value_at_your_price"] = Figure(round(_net(calls) * price / 1e6, 4), "estimated")
    if (usage := ledger.usage(since))["requests"]:
        totals |= {f"host_{name}": Figure(value, "measured") for name, value in usage.items()}
    return Summary(totals, _by_compressor(calls), _by_day(calls), _recent(calls), _skipped(calls))


def _without_hidden_listing(call: Call) -> Call:
    """A listing is text of our own making, so leaving part of it out saves nothing."""
    if call.kind not in LISTINGS:
        return call
    return call._replace(bytes_in=call.bytes_out, tokens_in=call.tokens_out, baseline_tokens=call.shown_tokens)


def _net(calls: Sequence[Call]) -> int:
    turns = sum(call.kind == RETRIEVAL for call in calls)
    return sum(call.baseline_tokens - call.shown_tokens for call in calls) - turns * TURN_TOKENS


def _totals(calls: Sequence[Call]) -> dict[str, Figure]:
    retrievals = [call for call in calls if call.kind == RETRIEVAL]
    results = [call for call in calls if call.kind != RETRIEVAL]
    over_limit = [call for call in results if call.baseline_tokens < call.tokens_in]
    return {
        "net_tokens_saved": Figure(_net(calls), "estimated"),
        "baseline_tokens": Figure(sum(call.baseline_tokens for call in results), "estimated"),
        "shown_tokens": Figure(sum(call.shown_tokens for call in results), "estimated"),
        "retrieved_tokens": Figure(sum(call.shown_tokens for call in retrievals), "estimated"),
        "retrieval_turn_tokens": Figure(len(retrievals) * TURN_TOKENS, "estimated"),
        "saved_on_results_over_host_limit": Figure(_net(over_limit), "estimated"),
        "calls": Figure(len(calls), "counted"),
        "views": Figure(sum(bool(call.compressor) for call in results), "counted"),
        "retrievals": Figure(len(retrievals), "counted"),
        "bytes_in": Figure(sum(call.bytes_in for call in results), "counted"),
        "bytes_out": Figure(sum(call.bytes_out for call in calls), "counted"),
        "seconds": Figure(round(sum(call.seconds for call in calls), 2), "measured"),
    }


def _by_compressor(calls: Sequence[Call]) -> Table:
    """A retrieval counts against the compressor that made the latest view of its text."""
    groups: dict[str, list[Call]] = defaultdict(list)
    latest_view: dict[str, Call] = {}
    retrieved: dict[str, set[int]] = defaultdict(set)
    for call in calls:
        if call.kind != RETRIEVAL and call.compressor:
            groups[call.compressor].append(call)
            latest_view[call.view_key] = call
        elif call.kind == RETRIEVAL and call.view_key and (view := latest_view.get(call.view_key)):
            groups[view.compressor].append(call)
            retrieved[view.compressor].add(id(view))
    rows = []
    for name, group in sorted(groups.items(), key=lambda item: -_net(item[1])):
        views = sum(call.kind != RETRIEVAL for call in group)
        share = round(100 * len(retrieved[name]) / views)
        rows.append({"compressor": name, "views": views, "percent_retrieved": share, "net_tokens_saved": _net(group)})
    return Table({"views": "counted", "percent_retrieved": "counted", "net_tokens_saved": "estimated"}, rows)


def _by_day(calls: Sequence[Call]) -> Table:
    days: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        days[time.strftime("%Y-%m-%d", time.localtime(call.at))].append(call)
    rows = [{"day": day, "calls": len(group), "net_tokens_saved": _net(group)} for day, group in sorted(days.items())]
    return Table({"calls": "counted", "net_tokens_saved": "estimated"}, rows)


def _recent(calls: Sequence[Call]) -> Table:
    rows = [
        {
            "time": time.strftime("%m-%d %H:%M", time.localtime(call.at)),
            "tool": call.tool,
            "outcome": ", ".join(filter(None, [call.compressor or call.skip_reason or call.kind, call.rule])),
            "baseline_tokens": call.baseline_tokens,
            "shown_tokens": call.shown_tokens,
            "ms": round(call.seconds * 1000),
        }
        for call in reversed(calls[-_RECENT_CALLS:])
    ]
    return Table({"baseline_tokens": "estimated", "shown_tokens": "estimated", "ms": "measured"}, rows)


def _skipped(calls: Sequence[Call]) -> Table:
    reasons = Counter(call.skip_reason for call in calls if call.skip_reason)
    return Table({"calls": "counted"}, [{"reason": reason, "calls": count} for reason, count in reasons.most_common()])
