"""Start-up, scaling, retrieval and memory, each as a ratio within one run. Memory is read from Linux's /proc.

python benchmarks/speed.py [start] [scaling] [retrieval] [soak]
"""

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import inputs
from session import ours, session

from tinyjuice import Engine, MemoryStore, parse_footer
from tinyjuice_mcp.storage.originals import SqliteStore

BARE_SERVER = """
from mcp.server import MCPServer
server = MCPServer("bare")
@server.tool()
def echo(text: str) -> str:
    return text
server.run()
"""
MB = 1_000_000


def least_time(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return min(times)


def start(folder: Path, _: argparse.Namespace) -> None:
    def to_tool_list(command: list[str]) -> float:
        started = time.perf_counter()
        with session(command) as server:
            server.ask("tools/list")
            return time.perf_counter() - started

    SqliteStore(folder / ".store" / "store.db").put("an earlier original")
    pairs = [(to_tool_list(ours(folder)), to_tool_list([sys.executable, "-c", BARE_SERVER])) for _ in range(11)]
    tinyjuice, bare = map(statistics.median, zip(*pairs, strict=True))
    print(f"start to tool list: {tinyjuice / bare:.2f}x a bare SDK server ({tinyjuice:.2f} s, {bare:.2f} s)")


def scaling(folder: Path, options: argparse.Namespace) -> None:
    size = int(options.megabytes * MB)
    for kind in options.kinds or inputs.KINDS:
        small, large = inputs.make(kind, size // 10), inputs.make(kind, size)

        def compact(text: str, kind: str = kind) -> None:
            report = Engine(MemoryStore()).compact(text, arguments=inputs.hints(kind)).report
            assert (report.kind, report.lossy) == (kind, True), report

        times = least_time(lambda text=small: compact(text), 4), least_time(lambda text=large: compact(text), 2)
        print(
            f"{kind}: 10x the input takes {times[1] / times[0]:.1f}x the time ({size / MB / times[1]:.0f} MB/s); "
            f"peak memory over idle is {peak_over_idle(folder, kind, large) / size:.1f}x the input",
            flush=True,
        )


def peak_over_idle(folder: Path, kind: str, text: str) -> int:
    """Idle is a server that has answered one small call of this kind, so has its vocabulary and grammar loaded."""
    name = inputs.hints(kind)["path"] or "input"
    with session(ours(folder)) as server:
        (folder / name).write_text(inputs.make(kind, 60_000))
        server.call("file_read", path=name, mode="stub")
        idle = server.memory("VmRSS")
        server.restart_peak()
        (folder / name).write_text(text)
        server.call("file_read", path=name, mode="stub")
        return server.memory("VmHWM") - idle


def retrieval(folder: Path, _: argparse.Namespace) -> None:
    store, times = SqliteStore(folder / "retrieval.db"), []
    for size in (50_000, 50 * MB):
        text = inputs.make("log", size)
        token, middle = store.put(text).token, text.count("\n") // 2
        lines = f"{middle}-{middle + 49}"
        times.append(least_time(lambda t=token, r=lines: Engine(store).retrieve(t, lines=r, max_tokens=8000), 50))
    print(f"50 lines of 50 MB: {times[1] / times[0]:.1f}x the same of 50 KB ({times[1] * 1000:.1f} ms)")


def soak(folder: Path, _: argparse.Namespace) -> None:
    samples = itertools.cycle([(kind, inputs.make(kind, 40_000)) for kind in inputs.KINDS])
    (project := folder / "project").mkdir()
    readings = []
    with session(ours(project)) as server:
        for number, (kind, text) in zip(range(2000), samples, strict=False):
            name = inputs.hints(kind)["path"] or kind
            (project / name).write_text(text.replace("cache", f"cache{number}"))  # so that no call repeats
            token = parse_footer(server.call("file_read", path=name, mode="stub", max_tokens=1000))
            server.call("tokenjuice_retrieve", token=token, lines="1-20")
            server.call("tokenjuice_retrieve", token=token, pattern=f"cache{number}_", max_tokens=500)
            server.call("file_read", path=name, lines="1-40")
            server.call("search_read", query=f"cache{number} {inputs.WORDS[number % 30]}", path=name)
            if number % 400 == 399:
                readings.append(server.memory("VmRSS"))
    megabytes = ", ".join(str(reading // MB) for reading in readings)
    print(f"memory after 10,000 calls: {readings[-1] / readings[0]:.2f}x that after 2,000 ({megabytes} MB)")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, scaling, retrieval, soak)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--megabytes", type=float, default=20, help="the larger input of scaling")
    parser.add_argument("--kinds", nargs="+", choices=list(inputs.KINDS))
    arguments = parser.parse_args()
    for chosen in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[chosen](Path(scratch), arguments)
