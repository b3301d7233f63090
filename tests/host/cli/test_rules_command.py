import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tinyjuice.shell.catalogue import captured_rules
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.runtime.rule_files import project_files, valid_documents

MINE = "# Café\n[mine]\ncommands = ['./scripts/check']\nnoise = ['^seeding']\n"


@pytest.fixture
def folder(root, monkeypatch):
    monkeypatch.chdir(root)
    (root / ".tinyjuice" / "rules").mkdir(parents=True)
    return root / ".tinyjuice" / "rules"


def rules(*arguments):
    return CliRunner().invoke(cli, ["rules", *arguments])


def test_list_marks_captured_rules_and_later_layers(folder, caller):
    (folder / "a.toml").write_text(MINE, "utf-8")
    (caller.folder("config") / "rules").mkdir(parents=True)
    (caller.folder("config") / "rules" / "b.toml").write_text("[tsc]\nnoise = ['x']")
    lines = [" ".join(line.split()) for line in rules("list").stdout.splitlines()]
    assert {"tests", "tsc* tsc, vue-tsc, tsgo (+user)", "sbt sbt", "project", "mine ./scripts/check"} <= set(lines)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_explain_uses_a_rule_file_however_it_was_saved(folder, encoding):
    (folder / "Mine.TOML").write_bytes(MINE.replace("\n", "\r\n").encode(encoding))
    assert rules("explain", "cd a && scripts/check -q | tail").stdout.splitlines() == [
        "output: compacted",
        "policy: allow-safe-inventory",
        "command: check -q",
        "rule: mine",
        "kind: detected",
        "quiet on success: no",
        "noise (mine, project): ^seeding",
    ]
    assert (rules("check").exit_code, rules("check").stdout) == (0, "1 checked, 0 problems\n")


def test_a_rule_does_not_change_the_policy(folder):
    (folder / "a.toml").write_text("[mine]\ncommands = ['cat']\nkind = 'log'")
    assert rules("explain", "cat", "-n", "f").stdout.startswith("output: raw (file content)\n")


def test_a_broken_file_is_skipped_and_named(folder, root, caplog):
    (folder / "bad.toml").write_text("[a]\nnoise = ['(']")
    (folder / "good.toml").write_text(MINE, "utf-8")
    (folder / "huge.toml").write_text("#" * 100_000)
    assert valid_documents(project_files([root])) == (MINE,) and "bad.toml" in caplog.text
    result = rules("check")
    assert result.exit_code == 1 and "good.toml" not in result.stdout
    assert "bad.toml: [a] noise: missing )" in result.stdout and "huge.toml: it is over 64 KiB" in result.stdout


def test_check_names_entries_that_do_nothing(folder, root):
    (root / "draft.toml").write_text("[pytset]\nincludes = ['jets']")
    assert rules("check", "draft.toml").stdout.splitlines()[:2] == [
        "draft.toml: [pytset] includes: no rule is named jets",
        "draft.toml: [pytset] has no commands, and no other rule has this name",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_projects_file_cannot_link_outside_it(folder, root):
    (root.parent / "private.toml").write_text("[private]\nhunter = 2")
    (folder / "link.toml").symlink_to(root.parent / "private.toml")
    assert "outside the project" in rules("check").stdout and "hunter" not in rules("check").stdout


def test_the_manual_names_exactly_the_rules_that_have_a_fixture():
    manual = (Path(__file__).parents[3] / "docs/configuration.md").read_text("utf-8")
    rows = manual.partition("| Rules with a fixture |")[2].partition("\n\n")[0].splitlines()[2:]
    assert {name for row in rows for name in row.split("|")[2].strip().split(", ")} - {"None"} == captured_rules()
