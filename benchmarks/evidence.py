"""Failure evidence kept against tokens sent, for TinyJuice, two baselines and the peers: a table and a chart.

    python benchmarks/evidence.py HEADROOM_PYTHON TOKENJUICE_FOLDER [--chart FILE.svg]

logs.py describes the data and the score, and peers.py the peers. They take no budget, so each is one point.
"""

import math
import statistics
from collections.abc import Iterator
from pathlib import Path

import logs
from peers import peer_arguments, peers

from tinyjuice.text.tokens import count_tokens

Point = tuple[float, float]  # mean tokens, recall
Panel = dict[str, list[Point]]

BUDGETS = (500, 1000, 2000, 4000)
COLOURS = {
    "tinyjuice": "#1a64c8",
    "grep-tail": "#555",
    "tail": "#999",
    "headroom-ai": "#c2570c",
    "tokenjuice": "#087f5b",
}
WIDTH, HEIGHT, LEFT, TOP, GAP = 250, 220, 52, 34, 34
FEWEST_TOKENS, MOST_TOKENS = 250, 200_000


def panel_svg(name: str, panel: Panel) -> Iterator[str]:
    def x(tokens: float) -> float:
        return round(WIDTH * math.log(tokens / FEWEST_TOKENS) / math.log(MOST_TOKENS / FEWEST_TOKENS), 1)

    def y(recall: float) -> float:
        return round(HEIGHT * (1 - recall), 1)

    yield f'<text y="-14" font-weight="bold">{name}</text>'
    for percent in range(0, 101, 25):
        yield f'<path d="M0 {y(percent / 100)}h{WIDTH}" stroke="#e4e4e4"/>'
        if name == logs.SETS[0]:
            yield f'<text x="-6" y="{y(percent / 100) + 4}" text-anchor="end">{percent}%</text>'
    for tokens in (1000, 10_000, 100_000):
        yield f'<path d="M{x(tokens)} 0v{HEIGHT}" stroke="#e4e4e4"/>'
        yield f'<text x="{x(tokens)}" y="{HEIGHT + 16}" text-anchor="middle">{tokens:,}</text>'
    for method, points in reversed(panel.items()):
        colour, places = COLOURS[method], [(x(tokens), y(recall)) for tokens, recall in points]
        path = " ".join(f"{across},{down}" for across, down in places)
        yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (f'<circle cx="{across}" cy="{down}" r="3.5" fill="{colour}"/>' for across, down in places)
        across, down = places[-1]
        if across > WIDTH * 0.7:
            yield f'<text x="{across + 8}" y="{down + 17}" text-anchor="end" fill="{colour}">{method}</text>'
        else:
            down += {"grep-tail": -2, "tail": 11}.get(method, 4 if len(places) > 1 else 0)
            yield f'<text x="{across + 8}" y="{down}" fill="{colour}">{method}</text>'


def chart_svg(panels: dict[str, Panel]) -> Iterator[str]:
    width, height = LEFT + len(panels) * (WIDTH + GAP), TOP + HEIGHT + 46
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" style="font: 12px sans-serif">'
    yield '<title>Failure evidence kept against tokens sent</title><rect width="100%" height="100%" fill="#fff"/>'
    yield f'<text transform="translate(12 {TOP + HEIGHT // 2}) rotate(-90)" text-anchor="middle">evidence kept</text>'
    yield f'<text x="{width // 2}" y="{height - 8}" text-anchor="middle">mean tokens in a view (log scale)</text>'
    for index, (name, panel) in enumerate(panels.items()):
        yield f'<g transform="translate({LEFT + index * (WIDTH + GAP)} {TOP})">'
        yield from panel_svg(name, panel)
        yield "</g>"
    yield "</svg>\n"


def main() -> None:
    parser = peer_arguments(__doc__)
    parser.add_argument("--data", type=Path, default=logs.DATA, metavar="FOLDER")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    arguments = parser.parse_args()
    panels: dict[str, Panel] = {}
    for name in logs.SETS:
        cases = logs.load(name, arguments.data)
        panel = panels[name] = {}
        for method, compact in logs.METHODS.items():
            scores = [logs.score(cases, compact, budget) for budget in BUDGETS]
            panel[method] = [(score.mean_tokens, score.recall) for score in scores]
        for peer in peers(arguments):
            views = [view["output"] for view in peer.views(cases)]
            tokens, recalls = map(count_tokens, views), map(logs.recall, cases, views)
            panel[peer.name] = [(statistics.fmean(tokens), statistics.fmean(recalls))]
        for method, points in panel.items():
            print(
                f"{name:<10}{method:<12}", *(f"{recall:.3f} ({tokens:,.0f})" for tokens, recall in points), flush=True
            )
    if arguments.chart:
        arguments.chart.write_text("\n".join(chart_svg(panels)), encoding="utf-8")


if __name__ == "__main__":
    main()
