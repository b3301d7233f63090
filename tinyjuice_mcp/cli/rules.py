"""tinyjuice rules: list, check and explain the rule catalogue."""

import shlex
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from tinyjuice import InputError
from tinyjuice.shell import PATTERN_KEYS, Catalogue, captured_rules, decide, read_entries
from tinyjuice.text import counted, join_lines
from tinyjuice_mcp.cli.options import with_runtime, write
from tinyjuice_mcp.runtime import Runtime, rule_files


@click.group()
def rules() -> None:
    """List, check and explain the rules for commands' output."""


@rules.command("list")
@with_runtime("root")
def list_rules(runtime: Runtime) -> None:
    """List each rule with its commands. A * marks those tested on captured output."""
    definitions = runtime.context().catalogue.definitions.values()
    lines = []
    for family, members in groupby(definitions, key=lambda definition: definition.family):
        lines.append(family)
        for definition in members:
            name = f"{definition.name}*" if definition.name in captured_rules() else definition.name
            later = dict.fromkeys(layer for layer, _ in definition.entries if layer not in ("built-in", family))
            lines.append(f"  {name:<18} {', '.join(definition.commands)}{''.join(f' (+{each})' for each in later)}")
    commands = {command for definition in definitions for command in definition.commands}
    write(join_lines(*lines, f"{len(definitions)} rules for {len(commands)} commands. * tested on captured output\n"))


@rules.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@with_runtime("root")
def check(runtime: Runtime, files: tuple[Path, ...]) -> None:
    """Check FILES, or the user's and the project's rule files."""
    in_effect = rule_files.user_files(runtime.caller) | rule_files.project_files(runtime.context().workspace.roots)
    places = dict.fromkeys(files) or in_effect
    documents, problems = {}, []
    for path, root in places.items():
        try:
            documents[path] = rule_files.read_rule_file(path, root)
        except InputError as error:
            problems.append(f"{path}: {error}")
    catalogue = Catalogue((*rule_files.valid_documents(in_effect), *documents.values()))
    problems += [f"{path}: {each}" for path, document in documents.items() for each in _mistakes(document, catalogue)]
    write(join_lines(*problems, f"{len(places)} checked, {counted(len(problems), 'problem')}\n"))
    if problems:
        raise SystemExit(1)


@rules.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, required=True, metavar="COMMAND...")
@with_runtime("root")
def explain(runtime: Runtime, words: tuple[str, ...]) -> None:
    """Say what would be done with a command's output, without running it. Quote a whole command line."""
    policy = runtime.settings.shell_policy
    catalogue = runtime.context().catalogue
    decision = decide(words[0] if len(words) == 1 else shlex.join(words), policy)
    lines = [f"output: {'compacted' if decision.compact else f'raw ({decision.reason})'}", f"policy: {policy}"]
    lines += [f"command: {shlex.join(argv)}" for argv in decision.parts]
    if decision.compact and (rule := catalogue.match_chain(decision.parts, passed=True)):
        names = list(dict.fromkeys(name for argv in decision.parts for name in catalogue.names_for(argv)))
        lines += [f"rule: {', '.join(names)}", f"kind: {rule.kind or 'detected'}"]
        lines.append(f"quiet on success: {'yes' if rule.quiet_on_success else 'no'}")
        for key in PATTERN_KEYS:
            for layer, entry in catalogue.entries_of(names):
                lines += [f"{key} ({entry.name}, {layer}): {pattern}" for pattern in getattr(entry, key)]
    elif decision.compact:
        lines.append("rule: none, so the general scorer decides")
    write(join_lines(*lines) + "\n")


def _mistakes(document: str, catalogue: Catalogue) -> Iterator[str]:
    """Mistakes that leave a valid entry without effect."""
    definitions = catalogue.definitions
    included = {name for each in definitions.values() for _, entry in each.entries for name in entry.includes}
    for entry in read_entries(document):
        for name in entry.includes:
            if name not in definitions:
                yield f"[{entry.name}] includes: no rule is named {name}"
        if not definitions[entry.name].commands and entry.name not in included:
            yield f"[{entry.name}] has no commands, and no other rule has this name"
