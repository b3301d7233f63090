"""Fit the weights that tell a page's content from its furniture, and score them on sites that the fit did not see.

    python benchmarks/pages.py WCXB/dev [--write]

The data is the dev/ folder of Murrough-Foley/web-content-extraction-benchmark (CC-BY-4.0). Each fifth of its sites is
scored with weights from the other four, by bag of words. --write then fits on all, and replaces weights.toml.
"""

import argparse
import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from tinyjuice.compressors.html import regions
from tinyjuice.compressors.html.certain import certain_content
from tinyjuice.compressors.html.preparing import prepare
from tinyjuice.compressors.html.signs import read_signs
from tinyjuice.compressors.html.survey import Survey

FOLDS = 5
SHINGLE = 5
MIN_SITES = 10  # a rarer sign would learn one site's habits
RIDGE = 1.0
NEWTON_STEPS = 7
WEIGHTS = Path(regions.__file__).with_name("weights.toml")
WEIGHTS_HEADER = """\
# How much each sign of signs.py speaks for a run of text being content, in log odds. Written by benchmarks/pages.py.
# Fitted on the dev pages of WCXB, the Web Content Extraction Benchmark (Murrough Foley; CC-BY-4.0).
"""


@dataclass
class Page:
    name: str
    kind: str
    site: str
    survey: Survey
    signs: list[frozenset[str]]
    runs: list[list[str]]
    labels: list[float]
    truth: Counter[str]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def labels(runs: list[list[str]], truth: str) -> list[float]:
    """For each run, how much of it is in the labelled text."""
    wanted = words(truth)
    shingles = {tuple(wanted[at : at + SHINGLE]) for at in range(len(wanted))}
    lines = {tuple(words(line)) for line in truth.split("\n")}
    page = [word for run in runs for word in run]
    covered = np.zeros(len(page))
    for at in range(len(page)):
        if tuple(page[at : at + SHINGLE]) in shingles:
            covered[at : at + SHINGLE] = 1
    shares, start = [], 0
    for run in runs:
        share = covered[start : start + len(run)].mean() if run else 0
        shares.append(max(share, 0.9 * (tuple(run) in lines)))
        start += len(run)
    # Of more copies than the labelled text has, those among other content are the ones meant.
    copies, flat = defaultdict(list), f" {' '.join(wanted)} "
    for index, run in enumerate(runs):
        if shares[index] > 0.5:
            copies[" ".join(run)].append(index)
    for text, places in copies.items():
        if len(places) > 1:
            places.sort(key=lambda index: -sum(shares[max(index - 2, 0) : index + 3]))
            for index in places[max(flat.count(f" {text} "), 1) :]:
                shares[index] = 0.1
    return shares


def load(data: Path) -> Iterator[Page]:
    for path in sorted(data.glob("ground-truth/*.json")):
        labelled = json.loads(path.read_text(encoding="utf-8"))
        kind = (labelled.get("_internal") or {}).get("page_type", {})
        kind = kind.get("primary", "article") if isinstance(kind, dict) else kind
        truth, url = labelled["ground_truth"].get("main_content") or "", labelled.get("url") or ""
        html = gzip.decompress((data / "html" / f"{path.stem}.html.gz").read_bytes()).decode(errors="replace")
        tree = LexborHTMLParser(html)
        if tree.body is None:
            continue
        survey = prepare(tree, tree.body, url).survey()
        runs = [words(run.text) for run in survey.runs]
        site = (urlsplit(url).hostname or path.stem).removeprefix("www.")
        signs = [frozenset(each) for each in read_signs(survey)]
        yield Page(path.stem, kind, site, survey, signs, runs, labels(runs, truth), Counter(words(truth)))


def fit(pages: list[Page]) -> dict[str, float]:
    """Logistic regression. A run counts by its share of its page's words, as the score does."""
    sites = defaultdict(set)
    rows = defaultdict(lambda: np.zeros(2))
    for page in pages:
        for sign in set().union(*page.signs):
            sites[sign].add(page.site)
        shares = np.array([len(run) for run in page.runs]) / (page.truth.total() + 100)
        # Or a page that is nearly all furniture would outweigh many others.
        shares /= max(1, shares @ (1 - np.array(page.labels)) / 2) ** 0.7
        in_posts = {run for post in page.survey.posts for run in post.runs}  # these stay, whatever their signs
        for run, (signs, share, label) in enumerate(zip(page.signs, shares, page.labels, strict=True)):
            if run not in in_posts:
                rows[signs] += share, share * label
    names = sorted(sign for sign, found in sites.items() if len(found) >= MIN_SITES)
    columns = {name: column for column, name in enumerate(names)}
    has = np.zeros((len(rows), len(names)), np.float32)
    for row, signs in enumerate(rows):
        has[row, [columns[sign] for sign in signs if sign in columns]] = 1
    counts, hits = np.array(list(rows.values()), np.float32).T
    weights = np.zeros(len(names), np.float32)
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-has @ weights))
        slope = (counts * chances - hits) @ has + RIDGE * weights
        curve = (has.T * (counts * chances * (1 - chances))) @ has + RIDGE * np.eye(len(names), dtype=np.float32)
        weights -= np.linalg.solve(curve, slope)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def score(page: Page, weights: dict[str, float]) -> tuple[float, float, float]:
    """Precision, recall and F1 of the runs that stay."""
    furniture = regions.furniture(page.survey, regions.chances(page.signs, weights), certain_content(page.survey))
    gone = {run for box in furniture for run in box.runs}
    kept = Counter(word for index, run in enumerate(page.runs) if index not in gone for word in run)
    hits = (kept & page.truth).total()
    precision = hits / kept.total() if kept else float(not page.truth)
    recall = hits / page.truth.total() if page.truth else float(not kept)
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def report(scores: list[tuple[Page, tuple[float, float, float]]]) -> None:
    for kind in ("all", *sorted({page.kind for page, _ in scores})):
        rows = [row for page, row in scores if kind in ("all", page.kind)]
        precision, recall, f1 = map(mean, zip(*rows, strict=True))
        print(f"{kind:14} {len(rows):5} pages  precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit and score the weights that find a page's content.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace weights.toml")
    options = parser.parse_args()
    pages = list(load(options.data))
    if not pages:
        parser.error(f"{options.data} has no ground-truth/*.json")
    unseen = [fit([page for page in pages if page.fold != fold]) for fold in range(FOLDS)]
    report([(page, score(page, unseen[page.fold])) for page in pages])
    if options.write:
        lines = [f"{json.dumps(sign)} = {weight}\n" for sign, weight in fit(pages).items() if weight]
        WEIGHTS.write_text(WEIGHTS_HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
