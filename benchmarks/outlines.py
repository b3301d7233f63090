"""How complete, small and quick outlines are on real repositories.

    python benchmarks/outlines.py FOLDER... [--every N] [--misses]

Python is judged by `ast` and other languages by Universal Ctags, which must be on the PATH. For those that Ctags
lacks or misreads, `DECLARING` has a pattern for the lines that count. A definition is present when the outline shows
the line that the judge gives for it; a small file that file_read returns whole earns nothing by that.
"declared" counts functions, types and modules in `signatures`; "all" adds constants, variables, fields and
macros in `stub`. Tokens are those of file_read's replies over every file, with no budget, so nothing is shed to
save them. Times are by the clock, since a worker process parses, and over the bare parse: to find the definitions; to
go from text to a stored, rendered outline; and for the whole file_read call. A language with no grammar has none.

Ctags also tags things that are not definitions. `is_noise` sets them aside by their text alone, and they are counted.
"""

import argparse
import ast
import json
import re
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from tree_sitter import Parser

from tinyjuice import MemoryStore
from tinyjuice.code.definitions import find_structure
from tinyjuice.code.languages import Language, language_for
from tinyjuice.code.outline import Mode, outline
from tinyjuice.code.parsing import load
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_TOKENS
from tinyjuice.text.source import Source
from tinyjuice.text.tokens import count_tokens
from tinyjuice.views.budget import Budget
from tinyjuice.views.presenting import Subject, present
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.decoding import decode
from tinyjuice_mcp.system.parser import parse_in_worker
from tinyjuice_mcp.tools.dispatch import call_tool

DECLARED = {
    *("function", "func", "method", "singletonMethod", "generator", "getter", "setter", "methodSpec", "callback"),
    *("class", "struct", "union", "interface", "trait", "enum", "typedef", "type", "talias", "typealias"),
    *("subroutine", "object", "module", "implementation", "protocol", "annotation", "record", "guard", "delegate"),
}
VALUES = {"constant", "const", "variable", "var", "field", "member", "property", "macro", "enumerator", "enumConstant"}
INSIDE_A_BODY = {"function", "func", "method", "generator", "getter", "setter"}
# Where Ctags gives these kinds to lambdas, object literals, arrays and calls, a real definition's line matches this.
KEYWORDS = {
    ("kotlin", "method"): r"\bfun\b",
    ("lua", "function"): r"\bfunction\b",
    ("bash", "function"): r"^[^=]*$|\bfunction\b|\{",
    ("javascript", "class"): r"\b(class|function)\b",
}
DECLARING = {
    "scala": r"(?:def|class|trait|object|enum|type) +[\w`]",
    "swift": r"(?:(?:func|class|struct|enum|protocol|extension|actor|typealias) +(?!var |let )[\w`]|init[?<(])",
    "zig": r"(?:fn \w|const \w+ = (?:packed |extern )?(?:struct|enum|union)\b)",
    "crystal": r"(?:def|class|module|struct|macro|enum) ",
    "css": r"(?:[.#&\[]|@(?:media|mixin|function|keyframes) ).*\{\s*$",
    "dart": r"(?:class|mixin|enum|extension|typedef) |(?<!   )(?!(?:return|await|throw|const|var|else) )"
    r"\w[\w<>?, ]* (?:get \w|[\w.]+(?:<.*>)?\()",
    "haskell": r"^(?:(?:[a-z_][\w']*|\(\S+\)) +::|(?:data|newtype|type|class|instance) )",
    "nim": r"(?:proc|func|template|macro|iterator|method) [\w`]",
    "objective-c": r"^(?:[-+] ?\(|@interface |@implementation )",
    "solidity": r"(?:function|contract|library|interface|modifier|event|error|struct|enum) \w+ ?(?:[({]|is )",
    "terraform": r"^(?:resource|data|variable|output|module|provider|locals|terraform)\b.*\{",
    **dict.fromkeys(("vue", "svelte", "astro"), r"(?:async )?(?:function|interface) \w|.*\bdefine(?:Props|Emits)[<(]"),
}
MODIFIERS = (
    r"\s*(?:(?:pub|public|private|fileprivate|internal|protected|open|static|final|override|mutating|inline|extern"
    r"|export|case|sealed|abstract|implicit|indirect|required|convenience)(?:\[\w+\])? )*"
)
LARGE_LINES = 100  # where file_read's description starts to advise a stub

Tag = tuple[int, str, str]


def source_files(folder: Path) -> Iterator[tuple[Path, Language]]:
    for path in sorted(folder.rglob("*")):
        language = language_for(path.name)
        is_source = language and (language.family == "code" or language.name == "css")
        if language and is_source and path.is_file() and not path.is_symlink() and ".git" not in path.parts:
            yield path, language


def ctags(paths: list[Path]) -> dict[str, list[Tag]]:
    command = ["ctags", "--output-format=json", "--fields=+nKZ", "--extras=-{anonymous}", "--sort=no"]
    command += ["--map-TypeScript=+.tsx", "-L", "-"]
    listing = "\n".join(map(str, paths))
    output = subprocess.run(command, input=listing, capture_output=True, text=True, errors="replace", check=True)
    tags = defaultdict(list)
    for tag in map(json.loads, output.stdout.split("\n")[:-1]):
        if tag["kind"] in DECLARED or (tag["kind"] in VALUES and tag.get("scopeKind") not in INSIDE_A_BODY):
            tags[tag["path"]].append((tag["line"], tag["kind"], tag["name"]))
    return tags


def python_tags(text: str) -> list[Tag]:
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    try:
        return [(node.lineno, "function", node.name) for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]
    except SyntaxError:
        return []


def keyword_tags(source: Source, language: Language) -> list[Tag]:
    declares = re.compile(f"{MODIFIERS}(?:{DECLARING[language.name]})").match
    return [(number, "function", line.strip()) for number, line in enumerate(source.lines, 1) if declares(line)]


def is_noise(tag: Tag, source: Source, language: Language) -> bool:
    line, kind, _ = tag
    if line > len(source.lines):  # where Ctags puts some of TypeScript's last constants
        return True
    text = source.lines[line - 1]
    if keyword := KEYWORDS.get((language.name, kind)):
        return not re.search(keyword, text)
    if (
        language.name in ("javascript", "typescript", "tsx") and kind in VALUES
    ):  # locals, and the keys of object literals
        is_key = language.name == "javascript" and kind in ("property", "field")
        return is_key or (kind in ("constant", "variable") and text[:1].isspace())
    return language.name == "elixir" and source.text.count('"""', 0, source.starts[line - 1]) % 2 == 1  # doc examples


def present_stub(text: str, language: Language) -> None:
    source = Source(text)
    selection = outline(source, find_structure(source, language, parse_in_worker), language, "stub", MAX_TOKENS)
    with suppress(DeclinedError):
        present(selection, Budget(MAX_TOKENS), MemoryStore(), Subject(text, "code", "stub"), instead_of=text)


def shown_lines(source: Source, language: Language, mode: Mode) -> set[int]:
    spans = outline(source, find_structure(source, language, parse_in_worker), language, mode, MAX_TOKENS).spans
    return {line + 1 for span in spans for line in range(source.line_at(span.start), source.line_at(span.stop - 1) + 1)}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(path: Path, language: Language, tags: list[Tag], runtime: Runtime, misses: bool) -> Counter[str]:
    text = decode(path.read_bytes()).text
    source = Source(text)
    row = Counter({"files": 1, "tokens": count_tokens(text)})
    if language.grammar:
        data, parser = text.encode(), Parser(load(language)[0])
        parse_in_worker("", language)  # so that the worker, too, has loaded the grammar
        row["parse"] = seconds(lambda: parser.parse(data))
        row["find"] = seconds(lambda: find_structure(source, language, parse_in_worker))
        row["outline"] = seconds(lambda: present_stub(text, language))
    if language.name == "python":
        tags = python_tags(text)
    elif language.name in DECLARING:
        tags = keyword_tags(source, language)
    judged = [tag for tag in tags if not is_noise(tag, source, language)]
    row["noise"] = len(tags) - len(judged)
    for mode, share in (("signatures", "declared"), ("stub", "all")):
        arguments = {"path": str(path), "mode": mode, "max_tokens": MAX_TOKENS}
        started = time.perf_counter()
        reply = call_tool(runtime, runtime.context(), "file_read", arguments)
        if language.grammar:
            row["read"] += (time.perf_counter() - started) / 2
        row[mode] = count_tokens(reply.text + reply.note)
        shown = shown_lines(source, language, mode)
        for line, kind, name in judged:
            if mode == "stub" or kind in DECLARED:
                row[share] += 1
                row[f"{share} present"] += line in shown
                if misses and line not in shown and (mode == "signatures" or kind not in DECLARED):
                    print("MISS", language.name, share, kind, name, f"{path}:{line}", source.lines[line - 1][:90])
    if len(source.lines) > LARGE_LINES:
        row.update({f"large {key}": row[key] for key in ("tokens", "signatures", "stub")})
    return row


def report(name: str, row: Counter[str]) -> str:
    def present(share: str) -> str:
        return f"{row[f'{share} present'] / row[share]:.1%} of {row[share]}" if row[share] else "none"

    def saved(mode: str) -> str:
        return " / ".join(f"{1 - row[size + mode] / max(row[size + 'tokens'], 1):.0%}" for size in ("", "large "))

    ratios = [f"{row[key] / row['parse']:.1f}" if row["parse"] else "" for key in ("find", "outline", "read")]
    cells = [name, row["files"], present("declared"), present("all"), row["noise"]]
    cells += [saved("signatures"), saved("stub"), *ratios]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("folders", nargs="+", type=Path)
    options.add_argument("--every", type=int, default=1, help="take every Nth file")
    options.add_argument("--misses", action="store_true", help="list the definitions that are not shown")
    arguments = options.parse_args()
    folders = [folder.resolve() for folder in arguments.folders]
    files = [file for folder in folders for file in source_files(folder)][:: arguments.every]
    tags = ctags([path for path, _ in files])
    runtime = Runtime({"root": list(map(str, folders)), "store": "memory"})
    call_tool(runtime, runtime.context(), "file_read", {"path": str(files[0][0]), "mode": "stub"})  # pays for imports
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for path, language in files:
        rows[language.name].update(measure(path, language, tags[str(path)], runtime, arguments.misses))
    print(f"Savings are for all files / files over {LARGE_LINES} lines.\n")
    print("| language | files | declared | all | set aside | signatures | stub | find | outline | read |")
    print("| --- " * 10 + "|")
    for name, row in [*sorted(rows.items()), ("total", sum(rows.values(), Counter()))]:
        print(report(name, row))


if __name__ == "__main__":
    main()
