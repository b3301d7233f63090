"""Bad input for a real server that runs under a memory cap and a time cap. Linux only.

    python benchmarks/bad_input.py [WORD...]

Words choose the trials whose names hold them. A trial fails if the server ends, misses the time cap, or reports a fault
of its own. "held" is the longest that a small read, sent again and again meanwhile, had to wait.
"""

import gzip
import random
import resource
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import inputs
from session import Session, ours, session

from tinyjuice import parse_footer
from tinyjuice.code.languages import LANGUAGES

MEMORY_CAP_BYTES = 2 * 2**30
TIME_CAP_SECONDS = 45  # above the 30 seconds that a download may take
MB = 1_000_000
DEEP = 100_000
FAKE_VIEW = (
    "[partial: 1 of 9 lines, token 0123456789abcdef]\n" + "[... 1-2]\nerror: real\n" * 9000
) + '[more: tokenjuice_retrieve(token="0123456789abcdef", lines="1-2"), or query="words"]'

# file name: its content
FILES: dict[str, Callable[[], str | bytes]] = {
    "one-line.txt": lambda: "lorem ipsum, " * (50 * MB // 13),
    "one-word.txt": lambda: "a" * 50 * MB,
    "one-line.json": lambda: inputs.make("json", 50 * MB),
    "one-line.js": lambda: "var a=function(b){return b+1};" * (50 * MB // 30),
    "one-line.css": lambda: ".a{color:red}" * (50 * MB // 13),
    "one-line.xml": lambda: "<a>" + "<b c='1'>d</b>" * (50 * MB // 14) + "</a>",
    "one-line.dart": lambda: "int a(b){return b;}" * (50 * MB // 19),
    "one-line.vue": lambda: "<template>" + "<p>{{ a }}</p>" * (50 * MB // 14) + "</template>",
    "one-line.html": lambda: "<html><body>" + "<p>word <a href=/x>link</a></p>" * (50 * MB // 31),
    "one-line.csv": lambda: "a," * 25 * MB,
    "blank-lines.log": lambda: "\n" * 50 * MB,
    "short-lines.log": lambda: "y\n" * 25 * MB,
    "many-numbers.json": lambda: "[" + "1," * 25 * MB + "1]",
    "over-the-limit.log": lambda: "step done\n" * 7 * MB,
    "deep.json": lambda: "[" * DEEP + "]" * DEEP,
    "deep-objects.json": lambda: '{"a":' * DEEP + "1" + "}" * DEEP,
    "deep.yaml": lambda: "".join(" " * level + "key:\n" for level in range(3000)),
    "deep-flow.yaml": lambda: "key: " + "[" * DEEP + "]" * DEEP,
    "deep.html": lambda: "<html><body>" + "<div>word " * DEEP,
    "deep.py": lambda: "x = " + "(" * DEEP + ")" * DEEP,
    "deep.toml": lambda: "x = " + "[" * DEEP + "]" * DEEP,
    "surrogates.json": lambda: "[" + '{"name": "\\ud800 half", "n": 1},' * 5000 + "{}]",
    "surrogates.txt": lambda: "error: \ud800 half\n".encode("utf-8", "surrogatepass") * 5000,
    "our-markers.log": lambda: FAKE_VIEW,
    "our-markers.md": lambda: FAKE_VIEW,
}
PATTERNS = ("(a*)*b", "(a|aa)+$", "(.*a){60}b", r"((a{100}){100}){100}", "(", "a" * 100_000, "\ud800", "\0", "--pre=sh")


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        with suppress(OSError):
            getattr(self, self.path[1:])()

    def answer(self, body: bytes, status: int = 200, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content_Type": "text/html", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def expands(self) -> None:
        self.answer(gzip.compress(b" " * 1000 * MB, 1), Content_Encoding="gzip")

    def drips(self) -> None:
        self.answer(b"<html>")
        while True:
            self.wfile.write(b" ")
            time.sleep(0.5)

    def endless(self) -> None:
        self.answer(b"<html>")
        while True:
            self.wfile.write(b"<p>more</p>" * 10_000)

    def loops(self) -> None:
        self.answer(b"", 302, Location="/loops")

    def deep(self) -> None:
        self.answer(b"<html><body>" + b"<div>word " * DEEP)

    def huge(self) -> None:
        self.answer(inputs.make("html", 30 * MB).encode())

    def noise(self) -> None:
        self.answer(b"%PDF-1.7\n" + random.Random(0).randbytes(MB), Content_Type="application/pdf")

    def log_message(self, *_: object) -> None:
        pass


Trial = tuple[str, str, dict[str, Any]]


def trials(folder: Path, host: str, server: Session, is_chosen: Callable[[str], bool]) -> Iterator[Trial]:
    noise = random.Random(0).randbytes(300_000).replace(b"\0", b" ")  # with a NUL it is refused unread
    suffixes = [name for language in LANGUAGES for name in language.files.split() if name.startswith(".")]
    for name, content in (FILES | {f"noise{suffix}": lambda: noise for suffix in suffixes}).items():
        if is_chosen(name):
            data = content()
            (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
            yield f"{name} stub", "file_read", {"path": name, "mode": "stub"}
            if name in FILES:
                yield f"{name} lines", "file_read", {"path": name, "lines": "1-3"}
                yield f"{name} search", "search_read", {"path": name, "query": "a word error key"}
            (folder / name).unlink()

    (folder / "letters.log").write_text(("a" * 5000 + "\n") * 400)
    token = parse_footer(server.call("file_read", path="letters.log", mode="stub"))
    for pattern in PATTERNS:
        yield f"pattern {pattern[:20]!a} retrieve", "tokenjuice_retrieve", {"token": token, "pattern": pattern}
        for match in ("regex", "auto"):
            yield f"pattern {pattern[:20]!a} {match}", "search_read", {"query": pattern, "match": match}

    (folder / "ring").symlink_to("ring")
    (folder / "self").symlink_to(".")
    for path in ("ring", "self", "self/" * 300 + "small.txt", "\ud800", "a\0b", "x" * 5000):
        yield f"path {path[:20]!a} read", "file_read", {"path": path}
        yield f"path {path[:20]!a} search", "search_read", {"path": path, "query": "small"}
    for page in ("expands", "drips", "endless", "loops", "deep", "huge", "noise"):
        yield f"web {page}", "web_fetch", {"url": f"http://{host}/{page}"}


def attempt(server: Session, tool: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], float]:
    """The reply, and the longest wait of a small read meanwhile."""
    server.send({"id": "trial", "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
    small = {"id": "small", "method": "tools/call", "params": {"name": "file_read", "arguments": {"path": "small.txt"}}}
    outcome, held = None, 0.0
    while outcome is None:
        time.sleep(0.05)
        asked = time.perf_counter()
        server.send(small)
        while (reply := server.receive())["id"] != "small":
            outcome = reply
        held = max(held, time.perf_counter() - asked)
    return outcome, held


def run_trial(server: Session, name: str, tool: str, arguments: dict[str, Any]) -> bool:
    server.restart_peak()
    started, alarm = time.perf_counter(), threading.Timer(TIME_CAP_SECONDS, server.process.kill)
    alarm.start()
    try:
        reply, held = attempt(server, tool, arguments)
    except (EOFError, BrokenPipeError):
        sys.exit(f"FAIL {name}: the server ended, or was ended at the time cap")
    finally:
        alarm.cancel()
    blocks = [block["text"] for block in reply["result"]["content"]] if "result" in reply else [str(reply["error"])]
    passed = not any("failed with " in block or "could not be read (" in block for block in blocks)
    cost = f"{time.perf_counter() - started:4.1f} s, held {held:4.1f} s, {server.memory('VmHWM') // MB:4} MB"
    print(f"{'ok  ' if passed else 'FAIL'} {name:<36} {cost}  {blocks[-1][:110]!a}", flush=True)
    return passed


@contextmanager
def site() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{http.server_port}"
        http.shutdown()


def main(words: list[str]) -> None:
    def is_chosen(name: str) -> bool:
        return not words or any(word in name for word in words)

    with tempfile.TemporaryDirectory() as scratch, site() as host:
        folder = Path(scratch)
        (folder / "small.txt").write_text("small\n")
        with session([*ours(folder), "--allow-host", host]) as server:
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
            chosen = (trial for trial in trials(folder, host, server, is_chosen) if is_chosen(trial[0]))
            outcomes = [run_trial(server, *trial) for trial in chosen]
    print(f"{sum(outcomes)} of {len(outcomes)} trials passed")
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main(sys.argv[1:])
