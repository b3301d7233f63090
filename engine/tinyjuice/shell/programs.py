"""What a command does: print files, act on them, only filter its input, or keep running."""

import re
from itertools import pairwise

from tinyjuice.shell.launchers import Argv, command_proper, program_name

_READERS = {
    *("cat", "tac", "nl", "bat", "batcat", "less", "more", "type", "get-content", "gc", "head", "tail"),
    *("sed", "gsed", "awk", "gawk", "mawk", "cut", "paste", "sort", "uniq", "tr", "fold", "column", "expand", "pr"),
    *("jq", "yq", "gojq", "jaq", "xmllint", "json.tool", "iconv", "pdftotext", "tee", "pygmentize"),
    *("xxd", "od", "hexdump", "base64", "strings", "dd", "zcat", "gzcat", "bzcat", "xzcat", "zstdcat"),
}
_OPERANDS_BEFORE_FILES = {"sed": 1, "gsed": 1, "awk": 1, "gawk": 1, "jq": 1, "yq": 1, "tee": 1, "tr": 2}
_PRINTING_OPTIONS = {
    **dict.fromkeys(("gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz", "zstd"), r"-[a-z]*c[a-z]*|--stdout"),  # -dc
    "unzip": r"-[pc]",
    "tar": r"-?[a-z]*O[a-z]*|--to-stdout",  # -xOf
    **dict.fromkeys(("perl", "ruby"), r"-[la0-9]*[np][lae]*"),  # -ne, -lpe
}
_SEARCHERS = {"grep", "egrep", "ggrep", "rg"}
_MATCHES_EVERY_LINE = {"", "^", "$", ".*", "^.*$", "--passthru", "--passthrough"}  # a way to number a file's lines
_RUNS_ANOTHER = {"xargs", "parallel", "ssh", "chroot", "wsl", "adb"}
_CONTAINER_TOOLS = {"docker", "docker-compose", "podman", "nerdctl", "kubectl", "oc"}
_CONTENT_SUBCOMMANDS = {
    "git": {"cat-file"},
    **{program: {"cat"} for program in ("hg", "svn", "gsutil", "rclone")},
}
_GIT_VALUES = {"-C", "-c", "--git-dir", "--work-tree", "--format", "--pretty", "--date"}
_FIND_ACTIONS = {"-exec", "-execdir", "-ok", "-okdir", "-delete", "-fprint", "-fprint0", "-fprintf", "-fls"}
_FD_ACTION = re.compile(r"-[HIisgFalLpu01q]*[xX].*|--exec(?:-batch)?(?:=.*)?", re.DOTALL)  # -x, -HX, --exec=rm
# Each filter, with those of its options that take a separate value.
_FILTERS = {
    **{name: {"-n", "-c", "--lines", "--bytes"} for name in ("head", "tail")},
    "sort": {"-k", "-t", "-S", "--key", "--field-separator"},
    "uniq": {"-f", "-s", "-w"},
    "wc": set(),
    "cat": set(),
}
_PICKERS = {*_SEARCHERS, "fgrep", "sed", "gsed", "awk", "gawk", "cut", "tr", "column", "jq", "yq", "json.tool"}
_ADDRESS = r"(?:[+~]?\d+|\$|/(?:[^/\\]|\\.)*/)"  # sed's 12, +3, $ or /pattern/
_PRINTS_LINES = re.compile(rf"(?:\s*{_ADDRESS}(?:[,~]{_ADDRESS})?\s?[pq](?:;|$))+")  # 1,20p;40q
_SILENT_SETUP = {"cd", "pushd", "export", "unset", "set", "umask", "ulimit", "sleep", "exit"}
_SILENT_UNLESS_VERBOSE = {"mkdir", "touch", "rm", "cp", "mv", "ln", "chmod"}
_VERBOSE = re.compile(r"-[a-zA-Z]*v[a-zA-Z]*|--verbose|--help")  # rm -rfv
_IN_PLACE = re.compile(r"-[Er]?i.*|--in-place.*")  # sed -i.bak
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


def prints_file_content(argv: Argv, *, is_fed: bool) -> bool:
    """A reader that `is_fed` by a pipe prints its input, unless it is also given a file."""
    name, arguments = argv[0], argv[1:]
    if name in _READERS:
        operands = _operands(arguments, _FILTERS.get(name, set()))
        return not is_fed or len(operands) > _OPERANDS_BEFORE_FILES.get(name, 0)
    if name in _SEARCHERS:
        reads_a_file = not is_fed or len(_operands(arguments, set())) > 1
        return reads_a_file and not _MATCHES_EVERY_LINE.isdisjoint(arguments)
    if name in _PRINTING_OPTIONS:
        return any(re.fullmatch(_PRINTING_OPTIONS[name], word[:20]) for word in arguments)
    if name in _CONTENT_SUBCOMMANDS:
        subcommand, *rest = _operands(arguments, _GIT_VALUES) or [""]
        names_blob = subcommand == "show" and any(":" in word and not word.startswith(":/") for word in rest)
        return names_blob or subcommand in _CONTENT_SUBCOMMANDS[name]
    enters_container = name in _CONTAINER_TOOLS and not {"exec", "run"}.isdisjoint(arguments)
    if enters_container or name in _RUNS_ANOTHER or is_acting_inventory(argv):
        # Their options are too many to know, so any word that names a reader counts.
        return any(program_name(word) in _READERS for argument in arguments for word in argument.split())
    return False


def annotates_file(argv: Argv) -> bool:
    """Whether it prints a file's lines, each with the commit that wrote it."""
    return argv[0] == "git" and _operands(argv[1:], _GIT_VALUES)[:1] in (["blame"], ["annotate"])


def is_acting_inventory(argv: Argv) -> bool:
    if argv[0] in ("find", "gfind", "bfs"):
        return not _FIND_ACTIONS.isdisjoint(argv)
    return argv[0] in ("fd", "fdfind") and any(map(_FD_ACTION.fullmatch, argv))


def is_line_filter(argv: Argv) -> bool:
    """Whether it only passes on, trims, orders or counts the lines of its standard input."""
    if argv[:1] == ("tee",):
        return True
    if argv[:1] == ("sed",):
        options = {word for word in argv if word.startswith("-")}
        scripts = _operands(argv[1:], set())
        is_quiet = not options.isdisjoint({"-n", "-ne", "-nE", "-En", "--quiet", "--silent"})
        return is_quiet and bool(scripts) and all(map(_PRINTS_LINES.fullmatch, scripts))
    return bool(argv) and argv[0] in _FILTERS and not _operands(argv[1:], _FILTERS[argv[0]])


def picks_from_input(argv: Argv) -> bool:
    """Whether it prints the lines or fields of its standard input that its caller asked for."""
    return argv[0] in _PICKERS


def is_silent_setup(argv: Argv) -> bool:
    """Whether it prints nothing when it works: `cd`, an assignment, activating an environment, an edit in place."""
    if len(argv) < 2:
        return not argv or argv[0] in ("cd", "true", ":", "exit")
    if argv[0] in _SILENT_UNLESS_VERBOSE:
        return not any(map(_VERBOSE.fullmatch, argv)) and "/dev/stdout" not in argv
    if argv[0] == "sed":
        return any(map(_IN_PLACE.fullmatch, argv))
    activates = argv[0] in ("source", ".") and program_name(argv[1]) == "activate"
    return activates or argv[0] in _SILENT_SETUP or argv[:2] == ("conda", "activate")


def stays_open(argv: Argv) -> bool:
    """Whether it waits for input or keeps running, so that its output should not be held back for a view."""
    proper = command_proper(argv)
    if len(proper) == 1 and proper[0] in _OPEN_WITHOUT_ARGUMENTS:
        return True
    return proper[:2] in _RUNS_THE_PROJECT or any(_STAYS_OPEN.fullmatch(word) for word in (*argv, *proper[:1]))


def _operands(arguments: Argv, takes_value: set[str]) -> list[str]:
    pairs = pairwise(("", *arguments))
    return [word for before, word in pairs if not word.startswith("-") and before not in takes_value]
