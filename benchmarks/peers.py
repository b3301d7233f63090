"""Throughput of every compressor beside headroom-ai and tokenjuice, on the same inputs in one run.

    python benchmarks/peers.py HEADROOM_PYTHON TOKENJUICE_FOLDER

Install the peers apart: headroom-ai in its own environment, and tokenjuice with npm in its own folder, with Node 22 or
newer first on PATH. They run with telemetry off and a temporary home folder.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import inputs

from tinyjuice import Engine, MemoryStore

ADAPTERS = Path(__file__).resolve().parent / "adapters"
QUIET = {"DO_NOT_TRACK": "1", "HEADROOM_OFFLINE": "1", "HF_HUB_OFFLINE": "1", "TOKENJUICE_STATS": "off"}
QUIET |= {"HEADROOM_TELEMETRY": "off", "HEADROOM_BEACON": "off", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
REPEATS = 5


@dataclass(frozen=True)
class Peer:
    name: str
    command: list[str]
    folder: str | None = None

    def views(self, cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """For each {"id", "text", "exit_code"}, its {"id", "output", "ms"}."""
        asked = "".join(json.dumps({key: case[key] for key in ("id", "text", "exit_code")}) + "\n" for case in cases)
        with tempfile.TemporaryDirectory() as home:
            environment = {"PATH": os.environ["PATH"], "HOME": home, **QUIET}
            run = subprocess.run(
                self.command, input=asked.encode(), stdout=subprocess.PIPE, cwd=self.folder, env=environment, check=True
            )
        return [json.loads(line) for line in run.stdout.splitlines()]


def peer_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("headroom_python")
    parser.add_argument("tokenjuice_folder")
    return parser


def peers(arguments: argparse.Namespace) -> list[Peer]:
    return [
        Peer("headroom-ai", [arguments.headroom_python, str(ADAPTERS / "with_headroom.py")]),
        Peer("tokenjuice", ["node", str(ADAPTERS / "with_tokenjuice.mjs")], arguments.tokenjuice_folder),
    ]


def our_milliseconds(kind: str, text: str) -> float:
    started = time.perf_counter()
    Engine(MemoryStore()).compact(text, arguments=inputs.hints(kind))
    return (time.perf_counter() - started) * 1000


def main() -> None:
    parser = peer_arguments(__doc__)
    parser.add_argument("--kilobytes", type=int, default=300)
    parser.add_argument("--kinds", nargs="+", choices=list(inputs.KINDS), default=list(inputs.KINDS))
    arguments = parser.parse_args()
    size = arguments.kilobytes * 1000
    for kind in arguments.kinds:
        # Each text differs, so that no cache answers, and the first only warms up.
        texts = [inputs.make(kind, size, seed) for seed in range(REPEATS + 1)]
        ours = statistics.median([our_milliseconds(kind, text) for text in texts][1:])
        row = f"{kind:<11}{size / ours / 1000:5.1f} MB/s"
        for peer in peers(arguments):
            views = peer.views([{"id": seed, "text": text, "exit_code": 0} for seed, text in enumerate(texts)])[1:]
            kept = statistics.median(len(view["output"]) for view in views) / size
            row += f" | {statistics.median(view['ms'] for view in views) / ours:5.1f}x {peer.name} (keeps {kept:4.0%})"
        print(row, flush=True)


if __name__ == "__main__":
    main()
