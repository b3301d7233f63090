"""Tables of figures, in the terminal or on a self-contained page. Whatever a cell holds stays text."""

from html import escape
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as TerminalTable
from rich.text import Text

from tinyjuice_mcp.savings.summary import Table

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


def plain_console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def print_table(console: Console, title: str, table: Table) -> None:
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


def html_page(title: str, body: list[str]) -> str:
    """`body` is HTML."""
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{title}</title><style>{_STYLE}</style>\n" + "\n".join(body) + "\n</html>\n"
    )


def html_section(title: str, table: Table) -> str:
    return f"<h2>{title}</h2><section>{_html_table(table)}</section>"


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
