"""Tell a command that waits for input or keeps running, whose output should not be held back for a view."""

import re

from tinyjuice.shell.launchers import Argv, command_proper

_STAYS_OPEN = re.compile(
    r"(?:[\w-]+[:-])?(?:dev|serve|server|runserver|start|watch|preview|repl|shell|console|attach|up|login)(?::.*)?"
    r"|-[iwf]|-it|-ti|--(?:watch\w*|interactive|follow|pdb|trace|looponfail|continuous|ui|debug|inspect[\w-]*|reload"
    r"|patch|edit)(?:=(?!false).*)?"
    r"|sudo|ssh|vim?|nano|less|more|top|htop|gdb|lldb|pdb|ipython|nodemon|ptw|uvicorn|gunicorn|http\.server|\w+:run|bootRun"
)
_OPEN_UNLESS_TOLD = {"python", "node", "irb", "bash", "sh", "psql", "sqlite3", "vite"}  # with no arguments
_RUNS_THE_PROJECT = {("cargo", "run"), ("go", "run"), ("dotnet", "run"), ("flask", "run"), ("docker", "run")}


def stays_open(argv: Argv) -> bool:
    proper = command_proper(argv)
    if len(proper) == 1 and proper[0] in _OPEN_UNLESS_TOLD:
        return True
    return proper[:2] in _RUNS_THE_PROJECT or any(_STAYS_OPEN.fullmatch(word) for word in (*argv, *proper[:1]))
