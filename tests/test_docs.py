"""The manual names the whole public surface, and its examples run.

An `sh` block runs in a copy of the checkout, and a `text` block right under it is its output. A `console` block needs a
network, a host or a person, so only its options are checked.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests import test_surface as surface
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.tools import specs

CHECKOUT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
}
MANUAL = "\n".join(PAGES.values())
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)


def examples(*languages):
    return [
        pytest.param(block[2], block[3], id=f"{path.name}:{text.count(chr(10), 0, block.start()) + 1}")
        for path, text in PAGES.items()
        for block in BLOCK.finditer(text)
        if block[1] in languages
    ]


def is_named(word):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", MANUAL)


@pytest.fixture
def run(tmp_path):
    for folder in ("engine", "tinyjuice_mcp", "fixtures"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("README.md", "pyproject.toml"):
        shutil.copy(CHECKOUT / name, tmp_path)
    environment = {**os.environ, "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", input="")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(("code", "output"), examples("sh"))
def test_shell_examples(run, code, output):
    printed = run("sh", "-ec", code)
    assert output is None or printed.rstrip() == output.rstrip()


@pytest.mark.parametrize(("code", "output"), examples("python"))
def test_python_examples(run, code, output):
    printed = run(sys.executable, "-P", "-c", code)
    assert output is None or printed.rstrip() == output.rstrip()


@pytest.mark.parametrize(("code", "_"), examples("json"))
def test_json_examples_parse(code, _):
    assert json.loads(code)


@pytest.mark.parametrize(("code", "_"), examples("toml"))
def test_toml_examples_are_valid_settings(code, _, tmp_path, monkeypatch):
    (file := tmp_path / "example.toml").write_text(code, encoding="utf-8")
    monkeypatch.setenv("TINYJUICE_CONFIG", str(file))
    assert Runtime().settings.model_fields_set


def test_every_command_and_option_is_documented():
    words = set()
    for path, command in surface.commands():
        options = [each for each in command.params if isinstance(each, click.Option)]
        words |= {
            path,
            *(option.opts[0] for option in options),
            *(option.envvar for option in options if option.envvar),
        }
    assert sorted(word for word in words if not is_named(word)) == []


def test_every_option_in_an_example_exists():
    known = {name for _, command in surface.commands() for each in command.params for name in each.opts}
    typed = re.findall(r"(?m)^(?:\$ )?(?:tinyjuice|scripts/run) ((?:(?! -- |[|#\"']).)*)", MANUAL)
    assert typed and set(re.findall(r"(?<!\S)--[a-z-]+", " ".join(typed))) - known == set()


def test_every_argument_setting_and_public_name_is_documented():
    words = [word for name, spec in specs.BY_NAME.items() for word in (name, *spec.arguments.model_fields)]
    words += [line.split()[1].rpartition(".")[2] for line in surface.config_keys()]
    words += [name.rpartition(".")[2] for name, _ in surface.public_names()]
    assert [word for word in words if not is_named(word)] == []


def test_links_lead_to_files_and_headings():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", BLOCK.sub("", text)):
            linked = (path.parent / target).resolve() if target else path
            assert linked.exists(), f"{path.name} links to {target}"
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(linked, ""))
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, f"{path.name} links to {target}#{anchor}"
