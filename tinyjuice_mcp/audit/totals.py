"""Add up the replays, counting once what several transcripts hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tinyjuice.secrets import mask
from tinyjuice.text import well_formed
from tinyjuice_mcp.audit.replay import SETTINGS, Call, Replay, Saving, Setting
from tinyjuice_mcp.audit.transcripts import Problem
from tinyjuice_mcp.savings.summary import Basis, Figure, Table

_FLAGS: dict[Setting, str] = {"hook": "--hook", "skim_reads": "--hook --skim-reads"}
_COSTLIEST_PROGRAMS = 15
_NAME_CHARS = 100

Group = tuple[str, str]
"""A column and a name in it, such as ("tool", "Read")."""


@dataclass(frozen=True, slots=True)
class Audit:
    totals: dict[str, Figure]
    settings: Table
    tools: Table
    programs: Table
    problems: list[Problem]


class Tally:
    def __init__(self, problems: Iterable[Problem] = ()) -> None:
        self._problems = list(problems)
        self._transcripts = 0
        self._seen: set[str] = set()
        self._calls = Counter[Group]()
        self._tokens = Counter[Group]()
        self._saved: dict[tuple[Group, Setting], Counter[str]] = defaultdict(Counter)

    def add(self, replay: Replay) -> None:
        self._transcripts += replay.is_transcript
        if replay.problem:
            self._problems.append(Problem(str(replay.path), replay.problem))
        for call in replay.calls:
            if self._is_new(call):
                for group in _groups(call):
                    self._calls[group] += 1
                    self._tokens[group] += call.tokens
        for saving in replay.savings:
            if self._is_new(saving):
                for group in _groups(saving.call):
                    self._saved[group, saving.setting].update(
                        cut_tokens=saving.cut_tokens,
                        follow_ups=saving.follow_ups,
                        follow_up_tokens=saving.follow_up_tokens,
                    )

    def audit(self) -> Audit:
        hosts = self._costliest("host")
        tokens = sum(self._tokens[host] for host in hosts)
        totals = {
            "transcripts": Figure(self._transcripts, "counted"),
            "calls": Figure(sum(self._calls[host] for host in hosts), "counted"),
            "tokens": Figure(tokens, "estimated"),
        }
        return Audit(
            totals,
            _table([self._setting_row(host, setting) for host in hosts for setting in SETTINGS]),
            _table([self._cost_row(tool, tokens) for tool in self._costliest("tool")]),
            _table([self._cost_row(program, tokens) for program in self._costliest("program")[:_COSTLIEST_PROGRAMS]]),
            [Problem(_printable(each.path), each.problem) for each in self._problems],
        )

    def _is_new(self, entry: Call | Saving) -> bool:
        is_new = entry.key not in self._seen
        self._seen.add(entry.key)
        return is_new

    def _costliest(self, column: str) -> list[Group]:
        return [group for group, _ in self._tokens.most_common() if group[0] == column and group[1]]

    def _net(self, group: Group, setting: Setting) -> int:
        saved = self._saved[group, setting]
        return saved["cut_tokens"] - saved["follow_up_tokens"]

    def _setting_row(self, host: Group, setting: Setting) -> dict[str, Any]:
        saved, net = self._saved[host, setting], self._net(host, setting)
        return {
            "host": host[1],
            "setting": setting,
            "tokens": self._tokens[host],
            **{name: saved[name] for name in ("cut_tokens", "follow_ups", "follow_up_tokens")},
            "net_tokens_saved": net,
            "percent_saved": _percent(net, self._tokens[host]),
            "command": f"tinyjuice install {host[1]} {_FLAGS[setting]}",
        }

    def _cost_row(self, group: Group, all_tokens: int) -> dict[str, Any]:
        column, name = group
        return {
            column: _printable(name)[:_NAME_CHARS],
            "calls": self._calls[group],
            "tokens": self._tokens[group],
            "percent_of_tokens": _percent(self._tokens[group], all_tokens),
            **{f"net_with_{setting}": self._net(group, setting) for setting in SETTINGS},
        }


def _groups(call: Call) -> list[Group]:
    return [("host", call.host), ("tool", call.tool), ("program", call.program)]


def _table(rows: list[dict[str, Any]]) -> Table:
    columns = [column for row in rows[:1] for column, value in row.items() if not isinstance(value, str)]
    bases: dict[str, Basis] = {column: "counted" if column == "calls" else "estimated" for column in columns}
    return Table(bases, rows)


def _percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 1) if whole else 0.0


def _printable(name: str) -> str:
    """A report may be passed on, and a terminal would obey control characters."""
    return "".join(each if each.isprintable() else "?" for each in mask(well_formed(name)).text)
