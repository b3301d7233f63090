"""Find the command proper behind launchers such as `env`, `uv run`, `npx` and `python -m`."""

import re

Argv = tuple[str, ...]

# Each launcher, with those of its options that take a separate value.
_LAUNCHERS = {
    tuple(name.split()): frozenset(values.split())
    for names, values in {
        "command, builtin, nohup, corepack, bunx, pnpx, busybox, winpty": "",
        "poetry run, pipenv run, pdm run, hatch run, rye run, bundle exec, composer exec, bun x": "",
        "yarn exec, yarn dlx, pnpm dlx, pnpm exec": "-p --package --filter -F -C --dir",
        "npx, npm exec": "-p --package -w --workspace --prefix",
        "uv run, uvx, uv tool run": "--with -w --with-editable --with-requirements --python -p --package --project "
        "--directory --extra --group --only-group --no-group --env-file --from --index",
        "pipx run": "--spec --python",
        "conda run, mamba run, micromamba run": "-n --name -p --prefix --cwd",
        "pixi run": "-e --environment --manifest-path",
        "coverage run": "--source --rcfile --include --omit --data-file",
        "env, cross-env": "-u --unset -C --chdir",
        "exec": "-a",
        "sudo, doas": "-u --user -g --group -D --chdir",
        "time": "-f --format -o --output",
        "timeout, gtimeout": "-s --signal -k --kill-after",
        "nice": "-n --adjustment",
        "stdbuf": "-i -o -e",
        "xvfb-run": "-s --server-args -n --server-num",
    }.items()
    for name in names.split(", ")
}
_MAX_LAUNCHERS = 16
_PYTHONS = {"python", "py", "pypy"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
_PROGRAM_SUFFIX = re.compile(r"(?:@[\w.^~-]+|\.(?:exe|cmd|bat))$")  # jest@29, npm.cmd
_VERSIONED = re.compile(r"(python|pypy|pip|gcc|g\+\+|clang|clang\+\+|clang-tidy|pytest)-?[\d.]+")  # gcc-13
_ASSIGNMENT_OR_DURATION = re.compile(r"[A-Za-z_]\w*=|[\d.]+[smhd]?$")  # env CI=1, timeout 30s
_SCRIPT_OPTION = re.compile(r"-[a-z]{0,4}c[a-z]{0,4}")  # -c, -lc


def program_name(word: str) -> str:
    """`/usr/bin/python3.12` is python, `NPM.CMD` is npm, and `jest@29` is jest."""
    name = _PROGRAM_SUFFIX.sub("", word.replace("\\", "/").rpartition("/")[2][-100:].lower())
    versioned = _VERSIONED.fullmatch(name)
    return versioned[1] if versioned else name


def command_proper(argv: Argv) -> Argv:
    """`argv` past its launchers, with the program under its plain name."""
    if not argv:
        return argv
    for _ in range(_MAX_LAUNCHERS):
        argv = (program_name(argv[0]), *argv[1:])
        launched = _python_module(argv) if argv[0] in _PYTHONS else _launched(argv)
        if not launched:
            break
        argv = launched
    return argv


def inline_script(argv: Argv) -> str | None:
    """The script of `bash -c SCRIPT` and its like."""
    if argv and argv[0] in _SHELLS:
        for index, word in enumerate(argv[1:-1], 1):
            if _SCRIPT_OPTION.fullmatch(word):
                return argv[index + 1]
    return None


def _launched(argv: Argv) -> Argv:
    for length in (3, 2, 1):
        if (takes_value := _LAUNCHERS.get(argv[:length])) is not None:
            index = length
            while index < len(argv) and (argv[index].startswith("-") or _ASSIGNMENT_OR_DURATION.match(argv[index])):
                index += 2 if argv[index] in takes_value else 1
            return argv[index:]
    return ()


def _python_module(argv: Argv) -> Argv:
    index = 1
    while index < len(argv) and argv[index].startswith("-") and argv[index] not in ("-c", "-"):
        if argv[index].startswith("-m"):
            module = argv[index].removeprefix("-m")  # -mpytest, or -m pytest
            return (module, *argv[index + 1 :]) if module else argv[index + 1 :]
        index += 2 if argv[index] in ("-W", "-X") else 1
    return ()
