"""Search quality: file-level NDCG@10 on labelled queries, how often a symbol's first snippet holds its definition, and
what a literal search's hits cost beside ripgrep's.

    python benchmarks/search.py CHECKOUTS [--queries DIR] [--only ndcg|definitions|hits]

CHECKOUTS holds a folder for each row of DIR/repos.jsonl, at that row's commit. Universal Ctags judges definitions,
in every folder of CHECKOUTS.
"""

import argparse
import json
import math
import random
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from tinyjuice.text import count_tokens
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.tools.dispatch import call_tool

# column: (query file, whether the search is limited to the repository's source folder)
COLUMNS = {"questions": ("questions", True), "whole_repo": ("questions", False), "commits": ("commits", True)}
LANGUAGES = "Python,JavaScript,TypeScript,Go,Rust,C,C++,PHP,Java,C#,Ruby,Kotlin,Elixir,Lua,Sh"
KINDS = {"class", "function", "func", "method", "singletonMethod", "struct", "interface", "enum", "typedef", "trait"}
COPIED = re.compile(r"(?:^|/)(?:dist|vendor)/|\.min\.js$")
ROW = re.compile(r"(\d+):")


def searcher(checkout):
    runtime = Runtime({"root": [str(checkout)], "store": "memory"})

    def search(**arguments):
        reply = call_tool(runtime, runtime.context(), "search_read", arguments)
        if reply.is_error:
            raise RuntimeError(reply.text)
        return reply.text

    return search


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []


def ndcg(view, checkout, relevant):
    starts = re.findall(r"(?m)^([\w.@][^\s:]{0,200})", view)
    files = list(dict.fromkeys(start for start in starts if (checkout / start).is_file()))[:10]
    gain = sum(1 / math.log2(rank + 2) for rank, file in enumerate(files) if file in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant))))


def score_queries(queries, checkouts):
    by_column = defaultdict(list)
    for repo in rows(queries / "repos.jsonl"):
        checkout = checkouts / repo["name"]
        search = searcher(checkout)
        for column, (name, scoped) in COLUMNS.items():
            scores = [
                ndcg(
                    search(query=row["query"], path=repo["root"] if scoped else ".", max_files=10),
                    checkout,
                    row["relevant"],
                )
                for row in rows(queries / f"{name}.jsonl")
                if row["repo"] == repo["name"]
            ]
            by_column[column] += [statistics.mean(scores)] if scores else []
    return {column: round(statistics.mean(scores), 3) for column, scores in by_column.items() if scores}


def tagged(checkout):
    """Every place where ctags sees each name defined, and the names of the project's own types and functions."""
    command = ["ctags", "-R", f"--languages={LANGUAGES}", "--map-JavaScript=+.cjs"]
    command += ["--output-format=json", "--fields=+nK", "-f", "-", "."]
    output = subprocess.run(command, cwd=checkout, capture_output=True, check=True).stdout
    places, names = defaultdict(set), set()
    for tag in map(json.loads, output.decode(errors="replace").splitlines()):
        if tag["_type"] == "tag":
            places[tag["name"]].add((Path(tag["path"]).as_posix(), tag["line"]))
            invented = tag["name"].startswith(("__anon", "anonymous", "Anonymous"))
            if tag["kind"] in KINDS and tag["name"].isidentifier() and not invented and not COPIED.search(tag["path"]):
                names.add(tag["name"])
    return places, sorted(names)


def first_snippet(view):
    _, heading, *rest = [*view.split("\n"), ""]
    shown = set()
    for row in rest:
        if not (number := ROW.match(row)):
            break
        shown.add((heading.rpartition(" (")[0], int(number[1])))
    return shown


def score_definitions(checkouts, sample):
    found = asked = 0
    for checkout in sorted(filter(Path.is_dir, checkouts.iterdir())):
        search, (places, names) = searcher(checkout), tagged(checkout)
        chosen = random.Random(0).sample(names, min(sample, len(names)))
        missed = [name for name in chosen if places[name].isdisjoint(first_snippet(search(query=name)))]
        print(f"{checkout.name}: {len(chosen) - len(missed)} of {len(chosen)}", *missed)
        found, asked = found + len(chosen) - len(missed), asked + len(chosen)
    return {"first_snippet_holds_definition": round(found / asked, 3), "symbols": asked}


def score_hits(checkouts, sample):
    """Tokens over those of `rg -n --heading`, for names with 5 to 100 matching lines, and with every hit shown.

    ripgrep is told to cut long lines as we do, or a few minified files would be most of its tokens.
    """
    ripgrep = [
        Path(sys.executable).with_name("rg"),
        "-n",
        "--heading",
        "--hidden",
        "--glob=!.git",
        "--max-columns=200",
        "--max-columns-preview",
        "-F",
    ]
    sizes = []
    for checkout in sorted(filter(Path.is_dir, checkouts.iterdir())):
        search, (_, names) = searcher(checkout), tagged(checkout)
        for name in random.Random(0).sample(names, min(sample, len(names))):
            theirs = subprocess.run([*ripgrep, name], cwd=checkout, stdin=subprocess.DEVNULL, capture_output=True)
            text = theirs.stdout.decode(errors="replace")
            if 5 <= sum(bool(ROW.match(row)) for row in text.split("\n")) <= 100:
                ours = search(query=name, match="literal", max_tokens=100_000)
                sizes.append((count_tokens(ours), count_tokens(text)))
    ratios = sorted(ours / theirs for ours, theirs in sizes)
    return {
        "searches": len(sizes),
        "tokens_over_ripgrep": round(sum(ours for ours, _ in sizes) / sum(theirs for _, theirs in sizes), 2),
        "median": round(statistics.median(ratios), 2),
        "within_1.3": round(sum(ratio <= 1.3 for ratio in ratios) / len(ratios), 3),
        "worst": round(ratios[-1], 2),
        "worst_from_500_tokens": round(max(ours / theirs for ours, theirs in sizes if theirs >= 500), 2),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--queries", type=Path, default=Path(__file__).resolve().parents[2] / "shared/evidence/search")
    parser.add_argument("--only", choices=["ndcg", "definitions", "hits"])
    parser.add_argument("--sample", type=int, default=100, help="symbols to ask for in each repository")
    arguments = parser.parse_args()
    if arguments.only in (None, "ndcg"):
        print(json.dumps(score_queries(arguments.queries, arguments.checkouts.resolve())))
    if arguments.only in (None, "definitions"):
        print(json.dumps(score_definitions(arguments.checkouts.resolve(), arguments.sample)))
    if arguments.only in (None, "hits"):
        print(json.dumps(score_hits(arguments.checkouts.resolve(), arguments.sample)))


if __name__ == "__main__":
    main()
