import random
import re

import pytest

from tests.engine.compressors.data_helpers import content, gaps, request, sample
from tinyjuice.compressors.listing import COMPRESSOR, ungroup

FOLDERS = {
    "docs": [f"guide {n}.md" for n in range(30)],
    "node_modules": [f"vendored_{n}.js" for n in range(600)],
    "src": [f"module_{n}.py" for n in range(400)] + ["rate_limiter.py", "zone.py"],
}
PATHS = ["README.md", *(f"{folder}/{name}" for folder, names in FOLDERS.items() for name in names)]


def lines(parts):
    return "".join(f"{part}\n" for part in parts)


def recursive(entry, total=""):
    top = lines([entry("README.md", "-"), *(entry(folder, "d") for folder in FOLDERS)])
    sections = (f"\n./{f}:\n{total}" + lines(entry(name, "-") for name in names) for f, names in FOLDERS.items())
    return f".:\n{total}{top}{''.join(sections)}"


FORMS = {
    "git ls-files": lines(PATHS),
    "rg --files": lines(random.Random(1).sample(PATHS, len(PATHS))),
    "fd": lines(path.replace("/", "\\") for path in PATHS).replace("\n", "\r\n"),
    "find .": ".\n./README.md\n"
    + "".join(lines([f"./{f}", *(f"./{f}/{name}" for name in names)]) for f, names in FOLDERS.items()),
    "ls -R": recursive(lambda name, _: name),
    "ls -lR": recursive(lambda name, kind: f"{kind}rw-r--r-- 1 me me 120 Mar  2 10:30 {name}", "total 8\n"),
    "tree": ".\n├── README.md\n"
    + "".join(lines([f"├── {f}", *(f"│\xa0\xa0 ├── {name}" for name in names)]) for f, names in FOLDERS.items())
    + "\n3 directories, 1033 files\n",
}


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize("command", FORMS)
def test_a_tree_with_counts(engine, command, known):
    result = engine.compact(FORMS[command], command=command * known, query="rate limiter", max_tokens=700)
    shown = ["1033 files as a tree", " docs/ (30 files)", " src/ (402 files: 402 .py)", " node_modules/ (600 files"]
    assert [part for part in [*shown, "README.md", "rate_limiter.py"] if part not in result.body] == []
    assert "vendored" not in result.body


def test_a_closed_folder_has_its_range(engine):
    result = engine.compact(FORMS["find ."], command="find .", max_tokens=700)
    (bounds,) = re.findall(r"node_modules/ \(.*\) \[\.\.\. (\d+-\d+)\]", result.body)
    expected = lines(f"./node_modules/{name}" for name in FOLDERS["node_modules"])
    assert engine.retrieve(result.token, lines=bounds).text == expected


def test_unsorted_paths_are_one_gap(engine):
    assert gaps(engine, engine.compact(FORMS["rg --files"])) == [(FORMS["rg --files"], "1033 files")]


def test_a_search_inside_a_bulky_folder_opens_it(engine):
    text = lines(f"node_modules/pkg{n // 100}/file_{n}.js" for n in range(900))
    assert "pkg3/ (100 files" in engine.compact(text, command="find node_modules -type f", max_tokens=500).body


def test_complaints_are_kept(engine):
    denied = "find: './docs/private': Permission denied"
    text = FORMS["find ."].replace("./docs/guide 7.md", denied)
    flood = lines(f"find: '/proc/{n}/fd': Permission denied" for n in range(300))
    stderr = flood + "find: '/mnt': Input/output error\n" + flood
    body = "\n".join(content(engine.compact(text, command="find .", stderr=stderr, exit_code=1, max_tokens=700)))
    assert denied in body
    assert "Input/output error" in body


@pytest.mark.parametrize("text", [sample("listing/find.txt"), FORMS["git ls-files"], FORMS["rg --files"]], ids="abc")
def test_grouping_has_an_inverse(text):
    view = COMPRESSOR.reformat.apply(request(text))
    assert len(view) < len(text)
    assert ungroup(view) == text
