import subprocess

import pytest

from tinyjuice import TinyJuiceError
from tinyjuice_mcp.system import ripgrep

find_binary = ripgrep.binary.__wrapped__  # without its cache


def test_the_wheels_program_is_found_under_a_bare_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert subprocess.check_output([find_binary(), "--version"]).startswith(b"ripgrep")


@pytest.mark.parametrize(
    ("site", "recorded", "program"),
    [
        ("lib/python3.11/site-packages", "../../../bin/rg", "bin/rg"),
        ("Python311/site-packages", "../Scripts/rg.exe", "Python311/Scripts/rg.exe"),  # --user on Windows
    ],
)
def test_the_program_is_where_its_installer_says(tmp_path, write, monkeypatch, site, recorded, program):
    write({f"{site}/some_ripgrep-1.dist-info/RECORD": f"{recorded},,\n"}, tmp_path)
    monkeypatch.syspath_prepend(tmp_path / site)
    monkeypatch.setattr(ripgrep, "_DISTRIBUTION", "some-ripgrep")
    with pytest.raises(TinyJuiceError, match="ripgrep is missing"):
        find_binary()
    write({program: ""}, tmp_path)
    assert find_binary() == str(tmp_path / program)
