"""A summary for people: in the terminal, or as one self-contained page."""

from dataclasses import asdict
from datetime import date, timedelta
from html import escape

from tinyjuice_mcp.savings.summary import BASES, Summary, Table
from tinyjuice_mcp.savings.tables import html_page, html_section, plain_console, print_table

_EMPTY = "No calls are recorded yet."
_CHART_DAYS = 30
_CHART_WIDTH, _CHART_HEIGHT, _AXIS_WIDTH = 720, 180, 70
_LABEL_HEIGHT = 14


def print_report(summary: Summary) -> None:
    console = plain_console()
    if not (sections := _sections(summary)):
        console.print(_EMPTY)
        return
    console.print(_headline(summary), style="bold")
    for title, table in sections:
        print_table(console, title, table)
    console.print(f"\n{BASES}", style="dim")


def page(summary: Summary) -> str:
    body = [f"<h1>{_EMPTY}</h1>"]
    if sections := _sections(summary):
        body = [f"<h1>{escape(_headline(summary))}</h1><p>{escape(BASES)}</p>", _chart(summary.days)]
        body += [html_section(title, table) for title, table in sections]
    return html_page("TinyJuice savings", body)


def _headline(summary: Summary) -> str:
    net, baseline = (summary.totals[name].value for name in ("net_tokens_saved", "baseline_tokens"))
    share = f", {abs(net) / baseline:.0%} of the baseline" if baseline else ""
    return f"{abs(net):,.0f} tokens of context {'saved' if net >= 0 else 'lost'}, net{share} (estimated)"


def _sections(summary: Summary) -> list[tuple[str, Table]]:
    if not any(figure.value for figure in summary.totals.values()):
        return []
    totals = [{"figure": name.replace("_", " "), **asdict(figure)} for name, figure in summary.totals.items()]
    sections = {
        "Totals": Table({}, totals),
        "By compressor": summary.compressors,
        "Passed unchanged": summary.skipped,
        "Recent calls": summary.recent,
    }
    return [(title, table) for title, table in sections.items() if table.rows]


def _chart(table: Table) -> str:
    if not table.rows:
        return ""
    saved = {row["day"]: row["net_tokens_saved"] for row in table.rows}
    last = date.fromisoformat(table.rows[-1]["day"])
    days = [str(last - timedelta(days=back)) for back in reversed(range(_CHART_DAYS))]
    values = [saved.get(day, 0) for day in days]
    top, bottom = max(*values, 1), min(*values, 0)
    step = (_CHART_WIDTH - _AXIS_WIDTH) / _CHART_DAYS

    def y(value: float) -> float:
        return round(10 + (top - value) / (top - bottom) * _CHART_HEIGHT, 1)

    # A level too near zero would print its label over zero's.
    levels = [0, *(level for level in (top, bottom) if abs(y(level) - y(0)) >= _LABEL_HEIGHT)]
    shapes = [
        f'<line x1="{_AXIS_WIDTH}" x2="{_CHART_WIDTH}" y1="{y(level)}" y2="{y(level)}"/>'
        f'<text x="{_AXIS_WIDTH - 6}" y="{y(level) + 4}" text-anchor="end">{level:,}</text>'
        for level in levels
    ]
    shapes += [
        f'<rect class="{"gain" if value > 0 else "loss"}" x="{_AXIS_WIDTH + index * step + 2:.1f}" '
        f'width="{step - 4:.1f}" y="{y(max(value, 0))}" height="{abs(y(value) - y(0)):.1f}">'
        f"<title>{day}: {value:,}</title></rect>"
        for index, (day, value) in enumerate(zip(days, values, strict=True))
        if value
    ]
    shapes += [
        f'<text x="{x}" y="{_CHART_HEIGHT + 28}" text-anchor="{anchor}">{day}</text>'
        for x, anchor, day in ((_AXIS_WIDTH, "start", days[0]), (_CHART_WIDTH, "end", days[-1]))
    ]
    title = "Net tokens saved by day (estimated)"
    view_box = f"0 0 {_CHART_WIDTH} {_CHART_HEIGHT + 36}"
    return f'<h2>{title}</h2><svg role="img" aria-label="{title}" viewBox="{view_box}">{"".join(shapes)}</svg>'
