"""Knowledge of commands: which output may be compacted, and what matters in it."""

from tinyjuice.shell.catalogue import Catalogue, captured_rules
from tinyjuice.shell.documents import PATTERN_KEYS, read_entries
from tinyjuice.shell.ends import add_errors, head_and_tail
from tinyjuice.shell.launchers import Argv, command_proper, program_name
from tinyjuice.shell.policy import ShellPolicy, decide
from tinyjuice.shell.programs import stays_open
from tinyjuice.shell.syntax import parse
from tinyjuice.shell.tool_calls import is_exact_tool, search_words, written_text

__all__ = [
    "PATTERN_KEYS",
    "Argv",
    "Catalogue",
    "ShellPolicy",
    "add_errors",
    "captured_rules",
    "command_proper",
    "decide",
    "head_and_tail",
    "is_exact_tool",
    "parse",
    "program_name",
    "read_entries",
    "search_words",
    "stays_open",
    "written_text",
]
