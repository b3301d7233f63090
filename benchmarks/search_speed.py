"""Search speed as a multiple of one ripgrep pass, and a process's first query as a multiple of a warm one.

    python benchmarks/search_speed.py [SOURCE ...] [--files 2000 20000]

Each tree is made of source files copied from the SOURCE folders, by default this Python's libraries. The pass is
`rg --count` for one literal word. No query is repeated, so a warm one finds little in any cache.
"""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from session import family, memory

SUFFIXES = {".py", ".js", ".ts", ".go", ".rs", ".c", ".h", ".cc", ".java", ".cs", ".rb", ".php", ".ex", ".md"}
QUERIES = [
    ("auto", "how are redirects followed"),
    ("auto", "parse a date with a time zone"),
    ("auto", "ConnectionError"),
    ("auto", "retry a failed request with exponential backoff"),
    ("auto", "Context"),
    ("auto", "error message for an invalid argument type"),
    ("auto", "get_terminal_size"),
    ("auto", "close the socket when the connection times out"),
    ("literal", "timeout"),
    ("regex", r"def \w+_header\("),
]


def build_tree(sources, folder, size):
    files = sorted({path for source in sources for path in source.rglob("*") if path.suffix in SUFFIXES})
    files = [path for path in files if path.is_file()]
    random.Random(0).shuffle(files)
    for index, path in enumerate(itertools.islice(itertools.cycle(files), size)):
        place = folder / f"package{index // 400}" / f"module{index // 20}"
        place.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, place / path.name if not (place / path.name).exists() else place / f"{index}{path.name}")


def worker_seconds():
    """`os.times` counts a child only once it has ended, and the parser's worker lives on."""
    return sum(int((each / "schedstat").read_text().split()[0]) for each in family(os.getpid())[1:]) / 1e9


def timed(action, *arguments, **options):
    """Seconds by the clock and on the processor, child processes included."""
    before = worker_seconds() + sum(os.times()[:4])
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start, sum(os.times()[:4]) + worker_seconds() - before


def measure(folder):
    """Runs in a process of its own, so that the first query pays for every import, as it does in a new server."""
    from tinyjuice_mcp.runtime import Runtime
    from tinyjuice_mcp.system.ripgrep import binary
    from tinyjuice_mcp.tools.dispatch import call_tool

    runtime = Runtime({"root": [str(folder)], "store": "memory"})

    def search(match, query):
        reply = call_tool(runtime, runtime.context(), "search_read", {"query": query, "match": match})
        if reply.is_error or "ran out of time" in reply.text:
            raise RuntimeError(reply.text)

    def one_pass():
        subprocess.run([binary(), "--no-config", "--count", "timeout", str(folder)], capture_output=True, check=False)

    one_pass()
    passes, searches = zip(*((timed(one_pass), timed(search, *query)) for query in QUERIES), strict=True)
    figures = {}
    for index, clock in enumerate(("wall", "cpu")):
        base, warm = statistics.median(each[index] for each in passes), [each[index] for each in searches[1:]]
        figures[clock] = {
            "pass_ms": round(base * 1000),
            "median_passes": round(statistics.median(warm) / base, 1),
            "slowest_passes": round(max(warm) / base, 1),
            "first_over_warm": round(searches[0][index] / statistics.median(warm), 1),
        }
    if sys.platform == "linux":
        figures["peak_mib"] = memory(os.getpid(), "VmHWM") >> 20
    print(json.dumps(figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--files", nargs="+", type=int, default=[2000, 20000])
    parser.add_argument("--tree", type=Path, help="measure this folder as it is")
    arguments = parser.parse_args()
    if arguments.tree:
        measure(arguments.tree)
        return
    sources = arguments.sources or [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")]
    for size in arguments.files:
        with tempfile.TemporaryDirectory() as folder:
            build_tree(sources, Path(folder), size)
            print(f"{size} files: ", end="", flush=True)
            subprocess.run([sys.executable, __file__, "--tree", folder], check=True)


if __name__ == "__main__":
    main()
