"""The public surface, one fact a line. A line that leaves fixtures/surface.txt is a broken promise.

After a deliberate addition: python tests/test_surface.py >> fixtures/surface.txt
"""

import dataclasses
import importlib
import inspect
import json
import re
from pathlib import Path

import click
import pytest
from pydantic import BaseModel

from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.runtime.config import Settings
from tinyjuice_mcp.tools import specs

PUBLIC_MODULES = (
    *("tinyjuice", "tinyjuice.conversation"),
    *("tinyjuice_mcp.parser", "tinyjuice_mcp.savings", "tinyjuice_mcp.summary_provider"),
)


def tools():
    for name, spec in specs.BY_NAME.items():
        for argument, schema in spec.schema["properties"].items():
            shape = {key: value for key, value in schema.items() if key != "description"}
            required = " required" * (argument in spec.schema.get("required", ()))
            yield f"tool {name} {argument} {json.dumps(shape)}{required}"


def commands(command=cli, path="tinyjuice"):
    """Each command that can be typed, with the words that reach it."""
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def flags():
    for path, command in commands():
        yield f"command {path}"
        for parameter in command.params:
            names = parameter.opts + parameter.secondary_opts
            spelling = "/".join(names) if isinstance(parameter, click.Option) else parameter.name.upper()
            choices = "|".join(getattr(parameter.type, "choices", ()))
            yield " ".join(filter(None, ["command", path, spelling, choices, parameter.envvar]))


def config_keys(section=Settings(), prefix=""):  # noqa: B008
    for key, value in section:
        if isinstance(value, BaseModel):
            yield from config_keys(value, f"{prefix}{key}.")
        else:
            yield f"config {prefix}{key} = {json.dumps(value)}"


def parameters(function):
    """Names, kinds and whether they are optional. Annotations are spelled differently by each Python."""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def members(cls):
    if dataclasses.is_dataclass(cls):
        yield from (f".{field.name}" for field in dataclasses.fields(cls) if not field.name.startswith("_"))
    if issubclass(cls, Exception):
        yield f" is a {' and a '.join(base.__name__ for base in cls.__bases__)}"
    is_built_by_callers = not getattr(cls, "_is_protocol", False) and inspect.isfunction(vars(cls).get("__init__"))
    if is_built_by_callers:
        yield parameters(cls)
    for name in sorted(vars(cls)):
        member = getattr(cls, name)
        if not name.startswith("_") and (inspect.isroutine(member) or isinstance(member, property)):
            yield f".{name}{'' if isinstance(member, property) else parameters(member)}"


def public_names():
    for module in map(importlib.import_module, PUBLIC_MODULES):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", getattr(module, name)


def python_api():
    for name, value in public_names():
        yield f"python {name}{parameters(value) if inspect.isfunction(value) else ''}"
        if inspect.isclass(value):
            yield from (f"python {name}{member}" for member in members(value))


def surface():
    return [*tools(), *flags(), *config_keys(), *python_api()]


def recorded():
    return (Path(__file__).parent.parent / "fixtures" / "surface.txt").read_text().splitlines()


def with_earlier_forms(line):
    """A signature that ends in an optional parameter still takes every call that it took without it."""
    yield line
    while optional := re.search(r", \w+=\.\.\.\)$", line):
        line = line[: optional.start()] + ")"
        yield line


def split_choices(line):
    """The line without the values of its enum or its flag's choices, and those values."""
    if enum := re.search(r'(?<="enum": )\[.*?\]', line):
        return line.replace(enum[0], "CHOICES"), set(json.loads(enum[0]))
    if line.startswith("command ") and (choices := re.search(r"\S+\|\S+", line)):
        return line.replace(choices[0], "CHOICES"), set(choices[0].split("|"))
    return line, set()


def broken_promises(released, present):
    """An argument may become optional, and a set of choices may grow."""
    forms = [form for line in present for form in with_earlier_forms(line)]
    forms += [f"{line} required" for line in present if line.startswith("tool ")]
    offered = dict(map(split_choices, forms))

    def is_honoured(line):
        shape, choices = split_choices(line)
        return shape in offered and choices <= offered[shape]

    return [line for line in released if not is_honoured(line)]


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ('tool t a {"type": "string"} required', 'tool t a {"type": "string"}'),
        ('tool t a {"enum": ["x", "y"], "default": "x"}', 'tool t a {"enum": ["x", "z", "y"], "default": "x"}'),
        ("command c --match x|y", "command c --match x|y|z"),
        ("python f(a)", "python f(a, b=...)"),
    ],
)
def test_a_promise_may_widen_but_not_narrow(narrow, wide):
    assert broken_promises([narrow], [wide]) == []
    assert broken_promises([wide], [narrow]) == [wide]


def test_the_surface_is_as_recorded():
    present = surface()
    assert broken_promises(recorded(), present) == [], "these were promised"
    assert sorted(set(present) - set(recorded())) == [], "record these if they are meant to be public for good"


if __name__ == "__main__":
    known = set(recorded())
    print("\n".join(line for line in surface() if line not in known))
