import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.host.proxy.wire import REPOSITORY

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="scripts/ needs a POSIX shell")

# Answers setup's questions as another version would, makes a .venv of itself, and installs nothing.
STAND_IN = """#!/bin/sh
case "$1 $2" in
  -c*) exec "{python}" -S -c "import sys; sys.version_info = {version}; sys.abiflags = '{flags}'
$2" ;;
  "-m venv") mkdir -p .venv/bin; cp "$0" .venv/bin/python ;;
esac
"""


def stand_in(path, version):
    numbers = tuple(map(int, version.removesuffix("t").split(".")))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(STAND_IN.format(python=sys.executable, version=numbers, flags=version.lstrip("0123456789.")))
    path.chmod(0o755)
    return path


@pytest.fixture
def setup(root, tmp_path):
    shutil.copytree(REPOSITORY / "scripts", root / "scripts")
    (root / "pyproject.toml").touch()
    (tmp_path / "bin").mkdir()
    for name in ("cat", "cksum", "cp", "dirname", "ln", "mkdir", "rm"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))

    def run(**variables):
        environment = {"PATH": str(tmp_path / "bin")} | variables
        return subprocess.run([root / "scripts/setup"], env=environment, capture_output=True, text=True, timeout=60)

    return run


@pytest.mark.parametrize("default", ["3.9", "3.15", "3.14t"])
def test_a_python_with_wheels_is_chosen_even_after_a_failed_install(setup, root, tmp_path, default):
    stand_in(tmp_path / "bin/python3", default)
    stand_in(root / ".venv/bin/python", default)
    wanted = stand_in(tmp_path / "bin/python3.12", "3.12")
    assert "no wheels" not in setup().stderr
    assert (root / ".venv/bin/python").read_text() == wanted.read_text()


def test_a_python_without_wheels_is_a_last_resort(setup, tmp_path):
    assert "needs Python 3.11 to 3.14" in setup().stderr
    stand_in(tmp_path / "bin/python3", "3.15")
    done = setup()
    assert (done.returncode, done.stdout) == (0, "")
    assert "no wheels for python3" in done.stderr


def test_the_python_that_is_named_wins(setup, root, tmp_path):
    stand_in(tmp_path / "bin/python3", "3.12")
    named = stand_in(tmp_path / "my pythons/python", "3.15")
    setup(PYTHON=str(named))
    assert (root / ".venv/bin/python").read_text() == named.read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/hosts.md"])
def test_no_entry_in_the_manual_starts_an_install(page):
    blocks = re.findall(r"(?ms)^```json\n(.*?)^```", (REPOSITORY / page).read_text("utf-8"))
    commands = [entry["command"] for block in blocks for entry in json.loads(block).get("mcpServers", {}).values()]
    assert commands and all(command.endswith("/bin/tinyjuice") for command in commands)
