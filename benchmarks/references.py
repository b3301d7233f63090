"""References: the lines that match="references" lists for a name, against a judge's.

    python benchmarks/references.py FOLDER ast [--names 200] [--seed 1] [--misses]
    python benchmarks/references.py FOLDER go [--server "gopls"]
    python benchmarks/references.py FOLDER typescript [--server "typescript-language-server --stdio"]

Names are drawn from those that FOLDER declares outside functions. For `ast`, the judge's lines are those of every node
that bears the name. For a language server, they are its textDocument/references of each declaration of the name.
Recall is the share of the judge's lines that are listed, and precision the share of listed lines that are the judge's.
Only files of the judge's language count. A search for the whole word is scored beside it.
"""

import argparse
import ast
import json
import random
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote, urlparse

from search import ROW, searcher

SUFFIXES = {"ast": ".py", "go": ".go", "typescript": ".ts"}
SERVERS = {"go": "gopls", "typescript": "typescript-language-server --stdio"}
HEADING = re.compile(r"(?!\[)(\S+) \(")  # a definition's heading is in brackets
# A symbol's own name: gopls calls a method (*Engine).Run.
SYMBOL = re.compile(r"(?:\(\*?[\w\[\], ]+\)\.)?([A-Za-z_$][\w$]*)")
HOLDS_MEMBERS = {2, 3, 5, 10, 11, 23}  # LSP's module, namespace, class, enum, interface and struct
CONSTRUCTOR = 9  # a keyword, not a name


class AstJudge:
    def __init__(self, texts):
        self.names, self.lines = set(), defaultdict(set)
        for path, text in texts.items():
            tree = ast.parse(text)
            self.names.update(self.declared(tree))
            for node in ast.walk(tree):
                for name, line in self.borne(node):
                    self.lines[name].add((path, line))

    def declared(self, holder):
        for node in holder.body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield node.name
            if isinstance(node, ast.ClassDef):
                yield from self.declared(node)
            if isinstance(node, ast.Assign | ast.AnnAssign):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                yield from (target.id for target in targets if isinstance(target, ast.Name))

    @staticmethod
    def borne(node):
        if isinstance(node, ast.Attribute):
            return [(node.attr, node.end_lineno)]
        fields = [getattr(node, field, None) for field in ("id", "name", "asname", "arg", "module", "rest")]
        fields += [*getattr(node, "names", ()), *getattr(node, "kwd_attrs", ())]
        return [(part, node.lineno) for field in fields if isinstance(field, str) for part in field.split(".")]

    def references(self, name):
        return self.lines[name]


class ServerJudge:
    def __init__(self, process, folder, texts, language):
        self.process, self.folder, self.requests = process, folder, 0
        self.ask(
            "initialize",
            processId=None,
            rootUri=folder.as_uri(),
            capabilities={"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}},
            # Otherwise a second TypeScript server, which sees one file, answers while the project loads.
            initializationOptions={"tsserver": {"useSyntaxServer": "never"}} if language == "typescript" else {},
        )
        self.send(method="initialized", params={})
        self.names = defaultdict(list)
        for path, text in texts.items():
            document = {"uri": (folder / path).as_uri()}
            opened = {**document, "languageId": language, "version": 1, "text": text}
            self.send(method="textDocument/didOpen", params={"textDocument": opened})
            self.declare(document, self.ask("textDocument/documentSymbol", textDocument=document))

    def declare(self, document, symbols):
        for symbol in symbols:
            start, end = symbol["selectionRange"]["start"], symbol["selectionRange"]["end"]
            name = SYMBOL.fullmatch(symbol["name"])
            # A symbol with no name of its own, such as a default export, selects all of its text.
            is_named = name and end == {**start, "character": start["character"] + len(name[1])}
            if is_named and symbol["kind"] != CONSTRUCTOR:
                self.names[name[1]].append({"textDocument": document, "position": start})
            if symbol["kind"] in HOLDS_MEMBERS:
                self.declare(document, symbol.get("children") or [])

    def references(self, name):
        lines = set()
        for place in self.names[name]:
            for found in self.ask("textDocument/references", **place, context={"includeDeclaration": True}):
                path = Path(unquote(urlparse(found["uri"]).path))
                if path.is_relative_to(self.folder):
                    lines.add((path.relative_to(self.folder).as_posix(), found["range"]["start"]["line"] + 1))
        return lines

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, **params):
        """An error, as for a file that build tags leave out, is an empty answer."""
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        while True:
            headers = b"".join(iter(lambda: self.process.stdout.readline().strip(), b""))
            if not headers:
                raise EOFError("the language server ended")
            message = json.loads(self.process.stdout.read(int(re.search(rb"Length: (\d+)", headers)[1])))
            if "method" not in message:
                return message.get("result") or []
            if "id" in message:
                self.send(id=message["id"], result=None)


def listed(reply):
    lines, path = set(), None
    for line in reply.splitlines():
        if row := ROW.match(line):
            lines.add((path, int(row[1])))
        elif heading := HEADING.match(line):
            path = heading[1]
    return lines


def measure(judge, folder, texts, options):
    search = searcher(folder)
    rows = {(path, number): line for path, text in texts.items() for number, line in enumerate(text.split("\n"), 1)}
    names = sorted(judge.names)
    random.Random(options.seed).shuffle(names)
    scored = {"references": [], "whole word": []}
    for name in names:
        if not (wanted := judge.references(name) & rows.keys()):
            continue
        found = listed(search(query=name, match="references", max_tokens=1_000_000)) & rows.keys()
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        scored["references"].append((wanted, found))
        scored["whole word"].append((wanted, {row for row, line in rows.items() if name in line and word.search(line)}))
        if options.misses:
            for label, places in (("missed", wanted - found), ("extra", found - wanted)):
                for path, number in sorted(places):
                    print(f"{label} {name} {path}:{number}: {rows[path, number].strip()[:120]}")
        if len(scored["references"]) == options.names:
            break
    for label, pairs in scored.items():
        shared = sum(len(wanted & found) for wanted, found in pairs)
        judged, shown = (sum(map(len, side)) for side in zip(*pairs, strict=True))
        complete = sum(wanted <= found for wanted, found in pairs)
        print(
            f"{label}: recall {shared / judged:.2%} of {judged:,} lines, precision {shared / max(shown, 1):.2%} of "
            f"{shown:,}, nothing missed for {complete} of {len(pairs)} names"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("judge", choices=SUFFIXES)
    parser.add_argument("--server", help="the command that starts the language server")
    parser.add_argument("--names", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each line on which the two differ")
    options = parser.parse_args()
    folder = options.folder
    tracked = subprocess.check_output(["git", "ls-files", "-z", f"*{SUFFIXES[options.judge]}"], cwd=folder, text=True)
    texts = {path: (folder / path).read_text(encoding="utf-8") for path in tracked.split("\0") if path}
    if options.judge == "ast":
        measure(AstJudge(texts), folder, texts, options)
        return
    command = shlex.split(options.server or SERVERS[options.judge])
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        measure(ServerJudge(process, folder, texts, options.judge), folder, texts, options)


if __name__ == "__main__":
    main()
