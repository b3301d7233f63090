"""Read a Bash command line into its simple commands. Nothing is expanded or run."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

# The parser is quadratic in a pipeline's length, and superlinear in recovering from errors.
_MAX_BYTES = 2**15
_MAX_PIPES = 500
_STATEMENTS = {"command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments"}
_CONTROL = {
    *("if_statement", "for_statement", "c_style_for_statement", "while_statement", "case_statement"),
    *("function_definition", "test_command", "negated_command"),
}
_PIPES = {"|", "|&"}
_JOINERS = {*_PIPES, "&&", "||", "&", ";"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_EXPANSIONS = {"simple_expansion", "expansion", "arithmetic_expansion", "ansi_c_string", "brace_expression"}
_NOT_FILES = {"/dev/null", "/dev/stdout", "/dev/stderr"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)  # a\ b
_QUOTED_ESCAPE = re.compile(r'\\(?:\n|([$`"\\]))')  # "a \$b", or a line continued inside quotes
_CONTINUED_WORD = re.compile(r"\S\\\n\S")  # one word to Bash, two to the grammar


@dataclass(frozen=True, slots=True)
class SimpleCommand:
    argv: tuple[str, ...]
    """Without quotes, assignments and redirects. Empty for a bare assignment."""
    joiner: str
    """What joins it to the command before, such as "&&" or "|". Empty for the first, or after a line end."""
    is_redirected: bool = False
    """It writes to a file."""

    @property
    def is_fed(self) -> bool:
        return self.joiner in _PIPES


@dataclass(slots=True)
class CommandLine:
    commands: list[SimpleCommand] = field(default_factory=list)
    """Without those inside $(...), `...` or <(...), whose output is not the line's."""
    understood: bool = True
    """False on a syntax error, when the other fields may be incomplete."""
    backgrounds: bool = False
    redirects: bool = False
    """It writes to a file. `2>&1` and `/dev/null` do not count."""
    substitutes: bool = False
    expands: bool = False
    """A variable or the like makes some word differ from its spelling in `argv`."""
    branches: bool = False
    """It has a loop, a condition, a negation or a function."""


def parse(command: str) -> CommandLine:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    source = command.encode(errors="replace")
    if len(source) > _MAX_BYTES or source.count(b"|") > _MAX_PIPES:
        return CommandLine(understood=False)
    root = Parser(Language(tree_sitter_bash.language())).parse(source).root_node
    line = CommandLine(understood=not root.has_error and not _CONTINUED_WORD.search(command))
    # The grammar hangs a redirect or a pipe on all that precedes it, so only the order of nodes is trusted.
    joiner = ""
    pending = [(root, False, True)]
    while pending:
        node, substituted, is_statement = pending.pop()
        if is_statement and not substituted and node.type in _STATEMENTS:
            line.commands.append(SimpleCommand(_argv(node), joiner))
            joiner = ""
        elif is_statement and node.type in _JOINERS:
            line.backgrounds |= node.type == "&"
            if not substituted:
                joiner = node.type
        elif node.type == "file_redirect":
            _read_redirect(node, line)
        line.substitutes |= node.type in _SUBSTITUTIONS
        line.expands |= node.type in _EXPANSIONS
        line.branches |= node.type in _CONTROL
        holds_statements = node.type not in _STATEMENTS and not node.type.endswith("expression")
        inner = substituted or node.type in _SUBSTITUTIONS
        pending += [(child, inner, holds_statements) for child in reversed(node.children)]
    return line


def _argv(statement: "Node") -> tuple[str, ...]:
    if statement.type == "command":
        words = [*statement.children_by_field_name("name"), *statement.children_by_field_name("argument")]
        return tuple(map(_word, words))
    return () if statement.type.startswith("variable") else tuple(map(_word, statement.children))


def _read_redirect(redirect: "Node", line: CommandLine) -> None:
    operator = next((child.type for child in redirect.children if not child.is_named), "")
    words = [_word(node) for node in redirect.children_by_field_name("destination")]
    if words and ">" in operator:
        is_descriptor = operator == ">&" and words[0].isdigit()
        if not is_descriptor and words[0] not in _NOT_FILES:
            line.redirects = True
            if _takes_stdout(redirect) and line.commands:
                line.commands[-1] = replace(line.commands[-1], is_redirected=True)
    elif operator == "<" and line.commands and line.commands[-1].is_fed:  # it reads that file, and not the pipe
        line.commands[-1] = replace(line.commands[-1], joiner="")
    # In `a 2>&1 b`, the grammar takes b for a second destination.
    if words[1:] and line.commands:
        line.commands[-1] = replace(line.commands[-1], argv=(*line.commands[-1].argv, *words[1:]))


def _takes_stdout(redirect: "Node") -> bool:
    """`cat a 2> log` and `cat a; > log` both still print their file."""
    descriptor, statement = redirect.child_by_field_name("descriptor"), redirect.parent
    is_bare = statement is not None and statement.type == "redirected_statement" and statement.children[0] == redirect
    return not is_bare and (descriptor is None or descriptor.text == b"1")


def _word(node: "Node") -> str:
    text = (node.text or b"").decode(errors="replace")
    match node.type:
        case "command_name" | "concatenation":
            return "".join(map(_word, node.children))
        case "raw_string":
            return text[1:-1]
        case "string":
            return _QUOTED_ESCAPE.sub(r"\1", text[1:-1])
        case "word":
            return _ESCAPE.sub(r"\1", text)
    return text
