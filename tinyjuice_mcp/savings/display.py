"""A summary for people: in the terminal, or as one self-contained page."""

from dataclasses import asdict
from datetime import date, timedelta
from html import escape
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as TerminalTable
from rich.text import Text

from tinyjuice_mcp.savings.summary import BASES, Summary, Table

_EMPTY = "No calls are recorded yet."
_CHART_DAYS = 30
_CHART_WIDTH, _CHART_HEIGHT, _AXIS_WIDTH = 720, 180, 70
_LABEL_HEIGHT = 14

_STYLE = """
:root { color-scheme: light dark; --faint: #8886; --soft: light-dark(#555, #aaa) }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin-bottom: .2rem } h2 { font-size: 1.1rem; margin: 2rem 0 .4rem }
p, small { color: var(--soft) } small { display: block; font-weight: 400 }
section { overflow-x: auto } table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid var(--faint); vertical-align: top }
.number { text-align: right; font-variant-numeric: tabular-nums }
svg { width: 100% } svg text { font-size: 12px; fill: var(--soft) } line { stroke: var(--faint) }
.gain { fill: #e8890c } .loss { fill: #5b7fd6 }
"""


def print_report(summary: Summary) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not (sections := _sections(summary)):
        console.print(_EMPTY)
        return
    console.print(_headline(summary), style="bold")
    for title, table in sections:
        shown = TerminalTable(
            title=Text(f"\n{title}", "bold"),
            title_justify="left",
            box=box.SIMPLE_HEAD,
            show_edge=False,
            collapse_padding=True,
            pad_edge=False,
        )
        for column, value in table.rows[0].items():
            # One word on each line keeps columns of figures narrow, so that names fit in 80 characters.
            heading = "\n".join([*column.split("_"), table.bases[column]]) if column in table.bases else column
            shown.add_column(Text(heading), justify="left" if isinstance(value, str) else "right", overflow="fold")
        for row in table.rows:
            shown.add_row(*(Text(_cell(value)) for value in row.values()))
        console.print(shown)
    console.print(f"\n{BASES}", style="dim")


def page(summary: Summary) -> str:
    body = [f"<h1>{_EMPTY}</h1>"]
    if sections := _sections(summary):
        body = [f"<h1>{escape(_headline(summary))}</h1><p>{escape(BASES)}</p>", _chart(summary.days)]
        body += [f"<h2>{title}</h2><section>{_html_table(table)}</section>" for title, table in sections]
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>TinyJuice savings</title><style>{_STYLE}</style>\n" + "\n".join(body) + "\n</html>\n"
    )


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


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:,}"


def _html_table(table: Table) -> str:
    def cell(tag: str, content: str, value: Any) -> str:
        return f"<{tag}{'' if isinstance(value, str) else ' class=number'}>{content}</{tag}>"

    head = (
        cell("th", f"{column.replace('_', ' ')}<small>{table.bases.get(column, '')}</small>", value)
        for column, value in table.rows[0].items()
    )
    rows = ("".join(cell("td", escape(_cell(value)), value) for value in row.values()) for row in table.rows)
    return f"<table><tr>{''.join(head)}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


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
