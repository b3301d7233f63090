"""Options and output that the commands share."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from tinyjuice import limits
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.caller import Caller

Command = Callable[..., Any]


class _Hosts(click.types.StringParamType):
    envvar_list_splitter = ","


_SETTINGS: dict[str, dict[str, Any]] = {
    "root": {"multiple": True, "type": click.Path(), "help": "A folder that may be read. Repeatable."},
    "store": {"metavar": "PATH|memory", "help": "The store's file, or memory to write nothing to disk."},
    "profile": {"type": click.Choice(["full", "light", "off", "auto"]), "help": "How far to compact unasked."},
    "allow_host": {"multiple": True, "type": _Hosts(), "metavar": "HOST[:PORT]", "help": "A private host to allow."},
    "allow_shell": {"is_flag": True, "default": None, "help": "Offer the shell tool."},
}

max_tokens_option = click.option(
    "--max-tokens", type=click.IntRange(limits.MIN_TOKENS, limits.MAX_TOKENS), help="The budget."
)


def with_runtime(*names: str) -> Callable[[Command], Command]:
    """Add the named settings as flags and variables, and pass the Runtime that they make as `runtime`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def invoke(**options: Any) -> Any:
            given = {name: options.pop(name) for name in names}
            overrides = {
                name: list(value) if isinstance(value, tuple) else value
                for name, value in given.items()
                if value not in (None, ())
            }
            return command(runtime=Runtime(overrides, Caller.of_this_process()), **options)

        for name in reversed(names):
            flag = "--" + name.replace("_", "-")
            click.option(flag, envvar=f"TINYJUICE_{name.upper()}", **_SETTINGS[name])(invoke)
        return invoke

    return decorate


def write(text: str) -> None:
    """Print exactly `text` as UTF-8, whatever the terminal's locale and line ends."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
