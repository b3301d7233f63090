"""Options, context and output that the commands share."""

import functools
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from tinyjuice import MemoryStore, Receipt, StoreError, limits
from tinyjuice_mcp.runtime import Context, Runtime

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

TOKENS = click.IntRange(limits.MIN_TOKENS, limits.MAX_TOKENS)
max_tokens_option = click.option("--max-tokens", type=TOKENS, help="The budget.")


def with_runtime(*names: str) -> Callable[[Command], Command]:
    """Add the named settings as flags and variables, and pass the Runtime that they make as `runtime`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def invoke(**options: Any) -> Any:
            overrides = {}
            for name in names:
                if (value := options.pop(name)) not in (None, ()):
                    overrides[name] = list(value) if isinstance(value, tuple) else value
            return command(runtime=Runtime(overrides), **options)

        for name in reversed(names):
            flag = "--" + name.replace("_", "-")
            click.option(flag, envvar=f"TINYJUICE_{name.upper()}", **_SETTINGS[name])(invoke)
        return invoke

    return decorate


class _RefusingStore(MemoryStore):
    def put(self, text: str) -> Receipt:
        raise StoreError("a store in memory ends with this command, so give --store a path")


def one_run_context(runtime: Runtime, client: str = "") -> Context:
    """For a command that answers and exits. A store in memory takes nothing, so that no dead token is printed."""
    context = runtime.context(client=client)
    return replace(context, store=_RefusingStore()) if isinstance(context.store, MemoryStore) else context


def write(text: str) -> None:
    """Print exactly `text` as UTF-8, whatever the terminal's locale and line ends."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
