"""An audit for people: in the terminal, or as one self-contained page."""

from html import escape

from tinyjuice.text import counted
from tinyjuice_mcp.audit.totals import Audit
from tinyjuice_mcp.savings.summary import TURN_TOKENS, Table
from tinyjuice_mcp.savings.tables import html_page, html_section, plain_console, print_table

_METHOD = (
    "Tokens are o200k counts of tool results, which only approximate other models' counts. Only results that the host "
    "lets a hook replace are credited. A follow-up is a turn in which the agent wrote a name or a line that only "
    f"omitted text could have told it, and costs {TURN_TOKENS:,} tokens and the lines fetched. An agent also reads in "
    "order to understand, which a replay cannot see, so the true saving may be lower."
)
_SETTING_WORDS = {"hook": "with exact reads", "skim_reads": "with skimmed reads"}
_COMMANDS_TITLE = "To turn a setting on"
_MOST_TOOLS = 15


def print_report(audit: Audit) -> None:
    console = plain_console()
    console.print(_headline(audit), style="bold")
    for title, table in _sections(audit):
        print_table(console, title, table)
    if audit.settings.rows:
        console.print(f"\n{_COMMANDS_TITLE}", style="bold")
    for outcome, command in _offers(audit):
        console.print(outcome)
        console.print(f"    {command}", style="cyan", soft_wrap=True)
    console.print(f"\n{_METHOD}", style="dim")


def page(audit: Audit) -> str:
    body = [f"<h1>{_headline(audit)}</h1><p>{escape(_METHOD)}</p>"]
    body += [html_section(title, table) for title, table in _sections(audit)]
    if audit.settings.rows:
        body.append(f"<h2>{_COMMANDS_TITLE}</h2>")
    body += [f"<p>{outcome}</p><pre>{command}</pre>" for outcome, command in _offers(audit)]
    if audit.problems:
        rows = [{"path": each.path, "problem": each.problem} for each in audit.problems]
        body.append(html_section("Left out", Table({}, rows)))
    return html_page("TinyJuice audit", body)


def _headline(audit: Audit) -> str:
    tokens, calls, transcripts = (int(audit.totals[name].value) for name in ("tokens", "calls", "transcripts"))
    results = f"{calls:,} tool {'result' if calls == 1 else 'results'}"
    return f"{tokens:,} tokens in {results}, from {counted(transcripts, 'transcript')}"


def _sections(audit: Audit) -> list[tuple[str, Table]]:
    # Commands go on lines of their own, where they can be copied whole.
    settings = [
        {column: value for column, value in row.items() if column not in ("command", "tokens")}
        for row in audit.settings.rows
    ]
    sections = {
        "Costliest tools": Table(audit.tools.bases, audit.tools.rows[:_MOST_TOOLS]),
        "Costliest programs in commands": audit.programs,
        "What each setting would have saved": Table(audit.settings.bases, settings),
    }
    return [(title, table) for title, table in sections.items() if table.rows]


def _offers(audit: Audit) -> list[tuple[str, str]]:
    offers = []
    for row in audit.settings.rows:
        net, percent = row["net_tokens_saved"], row["percent_saved"]
        outcome = f"{'saves' if net >= 0 else 'loses'} {abs(net):,} tokens ({abs(percent)}%)"
        offers.append((f"In {row['host']}, the hook {_SETTING_WORDS[row['setting']]} {outcome}:", row["command"]))
    return offers
