"""Tell a command that waits for input or keeps running, whose output should not be held back for a view."""

import re

from tinyjuice.shell.launchers import Argv, command_proper

_STAYS_OPEN = re.compile(
    # A script or a subcommand: dev, docs:serve, start:prod
    r"(?:[\w-]+[:-])?(?:dev|serve|server|runserver|start|watch|preview|repl|shell|console|attach|up|login)(?::.*)?"
    r"|-[iwf]|-it|-ti"  # tail -f, docker exec -it
    r"|--(?:watch\w*|interactive|follow|pdb|trace|looponfail|continuous|ui|debug|inspect[\w-]*|reload|patch|edit)"
    r"(?:=(?!false).*)?"  # --watch and --watch=true, but not --watch=false
    r"|sudo|ssh|vim?|nano|less|more|top|htop|gdb|lldb|pdb|ipython|nodemon|ptw|uvicorn|gunicorn|http\.server"
    r"|\w+:run|bootRun"  # mvn jetty:run, gradle bootRun
)
_OPEN_WITHOUT_ARGUMENTS = {"python", "node", "irb", "bash", "sh", "psql", "sqlite3", "vite"}
_RUNS_THE_PROJECT = {("cargo", "run"), ("go", "run"), ("dotnet", "run"), ("flask", "run"), ("docker", "run")}


def stays_open(argv: Argv) -> bool:
    proper = command_proper(argv)
    if len(proper) == 1 and proper[0] in _OPEN_WITHOUT_ARGUMENTS:
        return True
    return proper[:2] in _RUNS_THE_PROJECT or any(_STAYS_OPEN.fullmatch(word) for word in (*argv, *proper[:1]))
