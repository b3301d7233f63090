"""The command line. Each command's module is imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from tinyjuice import TinyJuiceError
from tinyjuice.secrets import mask
from tinyjuice.text import well_formed

_COMMANDS = (
    *("serve", "read", "search", "fetch", "retrieve", "compact", "run", "reduce-json", "proxy", "history"),
    *("audit", "stats", "store", "rules", "install", "uninstall", "hook", "doctor", "demo"),
)
# Every other command is in the module of its own name.
_MODULES = dict.fromkeys(("read", "search", "fetch", "retrieve"), "tools")
_MODULES |= dict.fromkeys(("install", "uninstall", "hook", "doctor"), "hosts")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES.get(name, name)}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TinyJuiceError as error:
            raise click.ClickException(_masked(str(error))) from error
        except click.UsageError as error:
            message = error.format_message()
            if (masked := _masked(message)) == message:
                raise  # some kinds print themselves in their own way
            raise click.UsageError(masked, error.ctx) from error


def _masked(message: str) -> str:
    """An error may quote an argument or a line of a file."""
    return mask(well_formed(message)).text


@click.group(cls=_Commands)
@click.version_option(package_name="tinyjuice-mcp")
def cli() -> None:
    """Give a coding agent the part it needs, and keep the rest one call away."""
