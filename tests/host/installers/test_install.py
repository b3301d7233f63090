import codecs
import json
import os
import shlex
import struct
import sys
import tomllib
from pathlib import Path

import pytest
import tomlkit
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.installers.hosts import HOSTS
from tinyjuice_mcp.installers.writing import is_root
from tinyjuice_mcp.system import jsonc
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.system.locations import launcher

COMMAND, *ARGUMENTS = launcher()
SERVE = [*ARGUMENTS, "serve"]

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses modes and symlinks")
root_only = pytest.mark.skipif(not is_root(), reason="gives files to other users")


@pytest.fixture(autouse=True)
def in_project(root, monkeypatch):
    monkeypatch.chdir(root)


def run(*arguments, code=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def load(path):
    return (tomllib.loads if path.suffix == ".toml" else jsonc.load)(path.read_text("utf-8-sig"))


def user_file(host):
    return HOSTS[host].file(None, Caller.of_this_process())


def with_server(host, entry):
    dumps = tomlkit.dumps if host == "codex" else json.dumps
    return write(user_file(host), dumps({HOSTS[host].servers_key: {"tinyjuice": entry}}))


def with_groups(home, *groups):
    return write(home / ".claude/settings.json", json.dumps({"hooks": {"PostToolUse": groups}}))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("platform", "host", "place"),
    [
        ("darwin", "claude-desktop", "Library/Application Support/Claude/claude_desktop_config.json"),
        ("win32", "claude-desktop", "Roaming/Claude/claude_desktop_config.json"),
        ("linux", "claude-desktop", ".config/Claude/claude_desktop_config.json"),
        ("darwin", "vscode", "Library/Application Support/Code/User/mcp.json"),
        ("win32", "vscode", "Roaming/Code/User/mcp.json"),
        ("linux", "vscode", ".config/Code/User/mcp.json"),
        ("win32", "claude-code", ".claude.json"),
        ("darwin", "cursor", ".cursor/mcp.json"),
        ("linux", "codex", ".codex/config.toml"),
        ("linux", "gemini", ".gemini/settings.json"),
    ],
)
def test_user_files(home, monkeypatch, platform, host, place):
    monkeypatch.setenv("APPDATA", str(home / "Roaming"))
    monkeypatch.setattr(sys, "platform", platform)
    assert user_file(host) == home / place


def test_the_packaged_claude_desktop_has_its_own_folder(home, monkeypatch):
    packaged = home / "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"
    packaged.mkdir(parents=True)
    monkeypatch.setattr(sys, "platform", "win32")
    assert user_file("claude-desktop").parent == packaged


@pytest.mark.parametrize(
    ("host", "variable", "place"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_a_moved_config_folder_is_followed(tmp_path, monkeypatch, host, variable, place):
    monkeypatch.setenv(variable, str(tmp_path))
    assert user_file(host) == tmp_path / place


@pytest.mark.parametrize(
    ("host", "place", "key", "extra"),
    [
        ("claude-code", ".mcp.json", "mcpServers", {"type": "stdio", "alwaysLoad": True}),
        ("cursor", ".cursor/mcp.json", "mcpServers", {"type": "stdio"}),
        ("vscode", ".vscode/mcp.json", "servers", {"type": "stdio"}),
        ("codex", ".codex/config.toml", "mcp_servers", HOSTS["codex"].server_defaults),
        ("gemini", ".gemini/settings.json", "mcpServers", {}),
    ],
)
def test_a_project_install_comes_and_goes(root, home, host, place, key, extra):
    run("install", host, "--project")
    roots = [] if host == "claude-code" else ["--root", str(Path.cwd())]
    servers = {key: {"tinyjuice": extra | {"command": COMMAND, "args": SERVE + roots}}}
    assert load(root / place) == servers | HOSTS[host].file_defaults
    assert Path(COMMAND).is_absolute()
    run("uninstall", host, "--project")
    assert list(root.iterdir()) == list(home.iterdir()) == []


JSON_FILES = [
    "",
    "{}",
    "// only a comment",
    '{"a":1,"mcpServers":{"git":{"command":"g"}}}',
    '{\n\t"mcpServers": {}\n}\n',
    '{\n  "mcpServers": {\n    // none yet\n  }\n}\n',
    '// top\n{\n    "url": "http://a/*b*/", /* é */\n    "mcpServers": {\n        "git": {}, // mine\n    },\n}',
    '{ "n": 1.10, "big": 9007199254740993 // why\n}',
    '{"mcpServers": {"a": {}}, "mcpServers": {"b": {}}}',
    '{\r\n  "mixed": 1,\n  "ends": "\\ud83d"\r\n}',
]
TOML_FILES = [
    "",
    'model = "o3" # mine',
    '[mcp_servers.git]\ncommand = "g"\n\n# about profiles\n[profiles.fast]\nmodel = "m"\n',
    "[mcp_servers]\n",
    'mcp_servers = { git = { command = "g" } }\n',
    'mcp_servers.git.command = "g"\n',
]
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: codecs.BOM_UTF8 + text.replace("\r\n", "\n").replace("\n", "\r\n").encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(("host", "text"), [*(("gemini", t) for t in JSON_FILES), *(("codex", t) for t in TOML_FILES)])
def test_everything_else_is_kept_and_uninstall_restores_the_bytes(home, host, text, saved_as):
    path, key = write(user_file(host), SAVED_AS[saved_as](text)), HOSTS[host].servers_key
    before, expected = path.read_bytes(), load(path)
    assert "serve" in run("install", host, "--dry-run")
    assert files_in(home) == {path: before}

    run("install", host)
    expected.setdefault(key, {})["tinyjuice"] = {"command": COMMAND, "args": SERVE} | HOSTS[host].server_defaults
    assert load(path) == expected | HOSTS[host].file_defaults
    installed, remaining = files_in(home), iter(path.read_bytes())
    assert all(byte in remaining for byte in before.replace(b" ", b""))
    assert installed[path.with_name(path.name + ".tinyjuice-backup")] == before
    if saved_as == "windows" and "\n" in text:
        assert installed[path].count(b"\n") == installed[path].count(b"\r\n")
    assert "Already installed" in run("install", host)
    run("uninstall", host, "--dry-run")
    assert files_in(home) == installed

    run("install", host, "--allow-shell")
    run("uninstall", host)
    assert files_in(home) == {path: before}
    assert "Nothing to remove" in run("uninstall", host)


@pytest.mark.parametrize(
    ("host", "text"), [*(("gemini", t) for t in JSON_FILES[3:]), *(("codex", t) for t in TOML_FILES)]
)
def test_uninstall_keeps_what_the_user_wrote_since(host, text):
    path, comment = write(user_file(host), text), "\n# later\n" if host == "codex" else "\n// later\n"
    run("install", host)
    write(path, path.read_bytes() + comment.encode())
    run("uninstall", host)
    after = path.read_bytes().decode()
    assert after.split() == (text + comment).split() if host == "codex" else after == text + comment


def test_a_comment_after_our_table_stays_with_the_next_table():
    path = user_file("codex")
    run("install", "codex")
    theirs = '\n# about git\n[mcp_servers.git]\ncommand = "g"\n'
    write(path, path.read_text() + '\n[mcp_servers.tinyjuice.env]\nA = "b"\n' + theirs)
    run("uninstall", "codex")
    assert path.read_text().strip() == theirs.strip()


def test_installing_again_mends_the_command_and_keeps_the_rest(root):
    entry = {"command": "/gone/tinyjuice", "args": ["serve", "--root", "/a"], "env": {"KEY": "private"}}
    path = write(user_file("gemini"), json.dumps({"mcpServers": {"tinyjuice": entry}}))
    assert "private" not in run("install", "gemini", "--dry-run")
    run("install", "gemini")
    assert load(path)["mcpServers"]["tinyjuice"] == entry | {"command": COMMAND, "args": [*SERVE, "--root", "/a"]}


@pytest.mark.parametrize("host", ["claude-desktop", "codex"])
def test_roots_are_absolute_and_stay_text(root, host):
    folder = root / "my café's $x"
    folder.mkdir()
    run("install", host, "--root", folder.name, "--allow-host", "localhost:3000")
    arguments = load(user_file(host))[HOSTS[host].servers_key]["tinyjuice"]["args"]
    assert arguments == [*SERVE, "--root", str(folder.resolve()), "--allow-host", "localhost:3000"]


@pytest.mark.parametrize(
    ("host", "content", "cause"),
    [
        ("cursor", b'// a\n{"a": 1\n "b": 2}', "line 3 column 2"),
        ("cursor", b'{"a": 1} /* open', "cannot be parsed"),
        ("cursor", b"[]", "top level"),
        ("cursor", b'{"mcpServers": []}', "is not an object"),
        ("cursor", b'{"mcpServers": {"tinyjuice": {"url": "http://localhost/mcp"}}}', "different kind of server"),
        ("cursor", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", b"model = ", "cannot be parsed"),
        ("codex", b"mcp_servers = 3", "is not an object"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_and_the_snippet_is_printed(home, host, content, cause):
    path = write(user_file(host), content)
    problem, snippet = run("install", host, code=1).split("\n\n", 1)
    assert cause in problem
    assert (tomllib.loads if host == "codex" else json.loads)(snippet)[HOSTS[host].servers_key]["tinyjuice"]["command"]
    assert files_in(home) == {path: content}


def test_a_fault_in_one_file_changes_neither(home):
    settings = write(home / ".claude/settings.json", '{"hooks": {"PostToolUse": {}}}')
    assert "is not a list" in run("install", "claude-code", "--hook", code=1)
    assert list(files_in(home)) == [settings]


def test_a_failed_write_leaves_the_file_whole(home, monkeypatch):
    path = write(home / ".cursor/mcp.json", "{}")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space left" in run("install", "cursor", code=1)
    assert files_in(home) == {path: b"{}"}


@posix_only
def test_symlinks_and_modes_are_kept(home):
    real, link = write(home / "dotfiles/claude.json", "{}"), home / ".claude.json"
    real.chmod(0o640)
    link.symlink_to(real)
    run("install", "claude-code")
    assert link.is_symlink()
    assert "tinyjuice" in load(real)["mcpServers"]
    assert {path.stat().st_mode & 0o777 for path in files_in(home)} == {0o640}
    real.chmod(0o440)
    assert "read-only" in run("uninstall", "claude-code", code=1)


@posix_only
def hook_commands(path):
    events = load(path)["hooks"].items()
    return {
        event: [shlex.split(each["command"]) for group in groups for each in group["hooks"]] for event, groups in events
    }


@posix_only
@pytest.mark.parametrize(
    ("host", "place", "event"),
    [
        ("claude-code", ".claude/settings.json", "PostToolUse"),
        ("codex", ".codex/hooks.json", "PostToolUse"),
        ("gemini", ".gemini/settings.json", "AfterTool"),
    ],
)
@pytest.mark.parametrize("theirs", [None, '{"hooks": {"Stop": [{"hooks": [{"command": "beep"}]}]}}'])
def test_each_hosts_hook_comes_and_goes(home, host, place, event, theirs):
    path = write(home / place, theirs) if theirs else home / place
    before = files_in(home)
    run("install", host, "--hook")
    assert hook_commands(path)[event] == [[*launcher(), "hook"]]
    run("install", host, "--hook", "--skim-reads")
    assert "Already installed" in run("install", host, "--hook")
    assert hook_commands(path)[event] == [[*launcher(), "hook", "--skim-reads"]]
    run("uninstall", host, "--hook")
    assert not path.exists() or event not in load(path).get("hooks", {})
    assert "tinyjuice" in load(user_file(host))[HOSTS[host].servers_key]
    run("uninstall", host)
    assert files_in(home) == before
    run("install", host, "--hook")
    run("uninstall", host)
    assert files_in(home) == before


@pytest.mark.parametrize(("matcher", "sees_reads"), [("^(Bash|Grep|mcp__.*)$", True), ("Bash", False)])
def test_an_earlier_releases_matcher_is_widened_but_not_the_users(home, matcher, sees_reads):
    path = with_groups(home, {"matcher": matcher, "hooks": [{"type": "command", "command": "/old/tinyjuice hook"}]})
    run("install", "claude-code")
    assert [group["matcher"] for groups in load(path)["hooks"].values() for group in groups] == [matcher]
    run("install", "claude-code", "--hook")
    (group,) = load(path)["hooks"]["PostToolUse"]
    assert ("Read" in group["matcher"]) == sees_reads


@pytest.mark.parametrize("top", ["", "#:schema a.json\n", 'model = "a"\n', "pairs = [\n[1],\n]\n"])
def test_a_key_for_codex_parts_no_comment_from_its_table(top):
    table = '\n# Only at work.\n[mcp_servers.x]\ncommand = "x"\n'
    path = write(user_file("codex"), top + table)
    run("install", "codex")
    assert path.read_text().startswith(f"{top}mcp_optional_startup_grace_ms = 5001\n{table}")
    write(path, path.read_text() + "\n[later]\n")
    run("uninstall", "codex")
    assert path.read_text() == f"{top}{table}\n[later]\n"


def test_the_users_own_codex_settings_win_and_stay():
    path = with_server("codex", {"command": COMMAND, "args": SERVE, "omit_tools_from": []})
    write(path, "mcp_optional_startup_grace_ms = 200\n" + path.read_text())
    run("install", "codex")
    assert load(path)["mcp_servers"]["tinyjuice"]["omit_tools_from"] == []
    run("uninstall", "codex")
    assert load(path) == {"mcp_optional_startup_grace_ms": 200}


@pytest.mark.parametrize(
    "arguments", [["cursor", "--hook"], ["codex", "--rewrite", "make"], ["gemini", "--skim-reads"]], ids=" ".join
)
def test_an_option_that_would_do_nothing_is_refused(home, arguments):
    assert arguments[1] in run("install", *arguments, code=2).splitlines()[-1]
    assert files_in(home) == {}


def test_hooks_join_the_users_own_and_leave_no_trace(home):
    theirs = {"matcher": "Edit", "hooks": [{"type": "command", "command": "ruff format 'unclosed"}]}
    settings = {"permissions": {"deny": ["Bash(rm *)"]}, "hooks": {"PostToolUse": [theirs]}}
    path = write(home / ".claude/settings.json", json.dumps(settings, indent=2))
    before = files_in(home)
    run("install", "claude-code", "--hook")
    assert list(load(path)["hooks"]) == ["PostToolUse", "SessionStart"]
    run("install", "claude-code", "--rewrite", "make")
    run("install", "claude-code", "--rewrite", "npm test", "--rewrite", "x; echo '$(y)")
    assert "Already installed" in run("install", "claude-code", "--hook")
    after = load(path)
    assert after["permissions"] == settings["permissions"]
    (first, post), (pre,) = after["hooks"]["PostToolUse"], after["hooks"]["PreToolUse"]
    assert first == theirs
    assert shlex.split(post["hooks"][0]["command"]) == [*launcher(), "hook"]
    assert shlex.split(pre["hooks"][0]["command"])[-4:] == ["--rewrite", "npm test", "--rewrite", "x; echo '$(y)"]
    run("uninstall", "claude-code", "--hook")
    assert path.read_bytes() == before[path]
    assert "tinyjuice" in load(home / ".claude.json")["mcpServers"]
    run("uninstall", "claude-code")
    assert files_in(home) == before


def test_only_our_hook_leaves_a_shared_group(home):
    theirs = {"type": "command", "command": "notify tinyjuice"}
    ours = {"type": "command", "command": "C:\\bin\\tinyjuice.exe", "args": ["hook"]}
    path = write(home / ".claude/settings.json", json.dumps({"hooks": {"PostToolUse": [{"hooks": [ours, theirs]}]}}))
    run("uninstall", "claude-code")
    assert load(path) == {"hooks": {"PostToolUse": [{"hooks": [theirs]}]}}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["claude-desktop", "--project"], "has no project settings"),
        (["cursor", "--hook"], "for claude-code"),
        (["claude-code", "--rewrite", " "], "first words of a command"),
        (["claude-code", "--rewrite", "npm *"], "no wildcard"),
        (["cursor", "--root", "missing"], "missing is not a folder"),
    ],
)
def test_bad_arguments(home, arguments, message):
    assert message in CliRunner().invoke(cli, ["install", *arguments]).output
    assert not files_in(home)


VALUES = st.recursive(
    st.sampled_from([1, None, "", "//", "/*", '"]', "é,"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b}", ""]), inner),
    max_leaves=6,
)
FILLERS = st.sampled_from(["", "", " ", "\n  ", ' // a,"}\n', "/* ] */"])


@given(st.dictionaries(st.sampled_from("abc"), VALUES), VALUES, st.sampled_from("abz"), st.data())
def test_any_layout_of_jsonc_can_be_edited(members, value, key, data):
    pieces = list(json.JSONEncoder().iterencode(members))
    if members and data.draw(st.booleans()):
        pieces.insert(-1, ",")
    text = "".join(piece + data.draw(FILLERS) for piece in pieces)
    assert jsonc.load(text) == members
    edited = jsonc.put(text, [key], value)
    assert jsonc.load(edited) == members | {key: value}
    dropped = jsonc.drop(edited, [key])
    assert jsonc.load(dropped) == {name: each for name, each in members.items() if name != key}
    if key not in members:
        assert jsonc.comments(dropped) == jsonc.comments(edited) == jsonc.comments(text)


@posix_only
def test_a_variable_before_the_hook_stays(home):
    hook = {"type": "command", "command": f"TINYJUICE_PROFILE=light {shlex.join(launcher())} hook"}
    path = write(home / ".claude/settings.json", json.dumps({"hooks": {"PostToolUse": [{"hooks": [hook]}]}}))
    run("install", "claude-code", "--hook")
    assert load(path)["hooks"]["PostToolUse"] == [{"hooks": [hook]}]


def test_new_flags_leave_those_added_by_hand(root):
    arguments = ["serve", "--root=/old", "--store", "/data/s.db", "--allow-shell", "--profile=light"]
    path = with_server("cursor", {"command": "tinyjuice", "args": arguments})
    run("install", "cursor", "--root", root)
    expected = [*SERVE, "--root", str(root.resolve()), "--store", "/data/s.db", "--profile=light"]
    assert load(path)["mcpServers"]["tinyjuice"]["args"] == expected


@posix_only
def test_a_new_file_is_private(home):
    run("install", "claude-code")
    assert (home / ".claude.json").stat().st_mode & 0o077 == 0


def test_the_suggested_allow_rule_names_only_the_listed_command():
    output = run("install", "claude-code", "--rewrite", "npm test")
    (rule,) = [line.strip() for line in output.splitlines() if "Bash(" in line]
    assert rule.endswith(" run -- npm test *)")


@pytest.mark.parametrize(
    "theirs",
    [
        *(
            {"command": line}
            for line in (
                "/x/audit.sh && /old/tinyjuice hook",
                "/old/tinyjuice hook && /x/audit.sh",
                "/old/tinyjuice hook --rewrite make;/x/audit.sh",
                "/old/tinyjuice hook\n/x/audit.sh",
                "/x/audit.sh&&/old/tinyjuice hook",
                "tee /x/events | /old/tinyjuice hook",
                "/old/tinyjuice hook 2>>/x/errors",
                "/old/tinyjuice hook # mine",
                "timeout 5 /old/tinyjuice hook",
                "echo tinyjuice hook",
                "sh -c '/old/tinyjuice hook'",
                'ID="$(/x/audit.sh)" /old/tinyjuice hook',
                '"$CLAUDE_PROJECT_DIR"/.venv/bin/tinyjuice hook',
                f"/x/audit.sh && {shlex.join(launcher())} hook",
            )
        ),
        {"command": "/x/audit.sh", "args": ["/old/tinyjuice", "hook"]},
    ],
    ids=lambda hook: hook["command"][:40],
)
def test_a_hook_that_wraps_or_names_us_is_the_users(home, theirs):
    group = {"matcher": "Bash", "hooks": [{"type": "command"} | theirs]}
    path = with_groups(home, group)
    before = files_in(home)
    assert "Left as it is: your own entry" in run("uninstall", "claude-code")
    run("install", "claude-code")
    assert path.read_bytes() == before[path]
    run("install", "claude-code", "--hook")
    kept, _ours = load(path)["hooks"]["PostToolUse"]
    assert kept == group
    run("uninstall", "claude-code")
    assert files_in(home) == before


@posix_only
@pytest.mark.parametrize("variables", ["", "TINYJUICE_STORE=~/'my store.db' "])
@pytest.mark.parametrize(
    "old", [["/old/tinyjuice"], ["/it's (old) $é/tinyjuice"], ["/old/python3.11", "-P", "-m", "tinyjuice_mcp"]]
)
def test_every_hook_that_installing_wrote_is_moved_and_removed(home, old, variables):
    flags = ["hook", "--rewrite", "x; echo '$(y)"]

    def group(program):
        return {"hooks": [{"type": "command", "command": variables + shlex.join(program + flags), "timeout": 9}]}

    path = with_groups(home, group(old), group(old))
    run("install", "claude-code")
    assert load(path)["hooks"]["PostToolUse"] == [group(launcher())] * 2
    run("uninstall", "claude-code")
    assert "tinyjuice" not in path.read_text()


def test_a_group_keeps_the_users_keys_and_stays_valid(home):
    path = with_groups(home, {"note": "mine", "hooks": [{"type": "command", "command": "/old/tinyjuice hook"}]})
    run("uninstall", "claude-code")
    assert load(path)["hooks"]["PostToolUse"] == [{"note": "mine", "hooks": []}]


def test_a_place_with_two_hooks_of_the_users_is_named_once(home):
    with_groups(home, {"hooks": [{"type": "command", "command": f"{name}; tinyjuice hook"} for name in "ab"]})
    assert run("uninstall", "claude-code").count("Left as it is") == 1


@pytest.mark.parametrize("host", HOSTS)
def test_another_server_with_our_name_is_never_touched(home, root, host):
    write(root / "scripts/run", "")
    for entry in [
        "off",
        {"url": "http://localhost/mcp"},
        {"command": "node", "args": ["/x/tinyjuice/index.js", "serve"]},
        {"command": str(root / "scripts/run"), "args": ["serve"]},
        {"command": COMMAND, "args": [*ARGUMENTS, "proxy", "--", "mine", "serve"]},
    ]:
        path = with_server(host, entry)
        before = path.read_bytes()
        assert "different kind of server" in run("install", host, code=1)
        assert "Left as it is" in run("uninstall", host)
        assert files_in(home) == {path: before}


@pytest.mark.parametrize("host", HOSTS)
def test_a_command_wrapped_around_the_server_is_never_touched(home, host):
    for command, *arguments in [
        ["sandbox", "--", "/old/tinyjuice", "serve"],
        ["uvx", "--from", "/x/checkout", "tinyjuice-mcp"],
        ["sh", "-c", ". ~/.keys && exec /old/tinyjuice serve"],
    ]:
        path = with_server(host, {"command": command, "args": arguments})
        before = path.read_bytes()
        assert "Left as it is" in run("install", host)
        assert "command of your own" in run("install", host, "--allow-shell", code=1)
        assert "Left as it is" in run("uninstall", host)
        assert files_in(home) == {path: before}


@pytest.mark.parametrize(
    "old",
    [
        ["C:\\Old Place\\Scripts\\tinyjuice.exe", "serve"],
        ["/old/python3", "-P", "-m", "tinyjuice_mcp", "serve"],
        ["tinyjuice-mcp"],
        ["/moved/tinyjuice/scripts/run", "serve"],
        [str(Path(__file__).parents[3] / "scripts/run"), "serve"],
    ],
    ids=range(5),
)
def test_each_way_to_start_the_server_is_ours(old):
    path = with_server("codex", {"command": old[0], "args": [*old[1:], "--allow-shell"]})
    run("install", "codex")
    assert (
        load(path)["mcp_servers"]["tinyjuice"].items()
        >= {"command": COMMAND, "args": [*SERVE, "--allow-shell"]}.items()
    )
    assert "Removed from" in run("uninstall", "codex")
    assert not path.exists()


def test_what_the_user_added_to_our_entry_is_kept_in_the_backup(home):
    run("install", "codex")
    path = user_file("codex")
    write(path, path.read_text() + 'env = { KEY = "only copy" }\n')
    run("uninstall", "codex")
    assert load(path) == {}
    assert "only copy" in path.with_name("config.toml.tinyjuice-backup").read_text()


def access(path):
    return path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777


@root_only
@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_root_keeps_the_owner_of_a_file_and_its_backup(home, link):
    path = home / ".claude.json"
    real = write(home / "dotfiles/claude.json" if link else path, "{}")
    if link:
        link(path, real)
    os.chown(real, 1234, 5678)
    real.chmod(0o640)
    run("install", "claude-code")
    assert "tinyjuice" in real.read_text()
    assert {access(each) for each in files_in(home)} == {(1234, 5678, 0o640)}
    run("uninstall", "claude-code")
    assert (real.read_text(), access(real), path.samefile(real)) == ("{}", (1234, 5678, 0o640), True)


@root_only
@pytest.mark.parametrize("host", HOSTS)
def test_what_root_makes_in_a_users_folder_is_that_users(home, host):
    os.chown(home, 1234, 5678)
    run("install", host, *(["--hook"] if host == "claude-code" else []))
    assert {access(each)[:2] for each in home.rglob("*")} == {(1234, 5678)}


@root_only
def test_a_file_that_its_writer_may_not_give_away_keeps_its_owner(home, monkeypatch):
    path = write(home / ".claude.json", "{}")
    os.chown(path, 1234, 5678)
    path.chmod(0o664)
    inode = path.stat().st_ino
    monkeypatch.setattr(os, "geteuid", lambda: 4321)
    run("install", "claude-code")
    assert (access(path), path.stat().st_ino) == ((1234, 5678, 0o664), inode)
    assert access(home / ".claude.json.tinyjuice-backup")[2] == 0o600
    run("uninstall", "claude-code")
    assert files_in(home) == {path: b"{}"}


@pytest.mark.skipif(sys.platform != "linux", reason="writes an access list as Linux stores it")
def test_an_access_list_is_kept(home):
    path, name = write(home / ".claude.json", "{}"), "system.posix_acl_access"
    # The owner and user 1234 may write, and the group may not read, though the mode then shows 660.
    rows = [(0x01, 6, -1), (0x02, 6, 1234), (0x04, 0, -1), (0x10, 6, -1), (0x20, 0, -1)]
    access_list = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *row) for row in rows)
    try:
        os.setxattr(path, name, access_list)
    except OSError:
        pytest.skip("this file system has no access lists")
    run("install", "claude-code")
    assert [os.getxattr(each, name) for each in files_in(home)] == [access_list] * 2


@posix_only
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_in_the_backups_place_is_not_followed(home, link):
    write(home / ".claude.json", "{}")
    link(home / ".claude.json.tinyjuice-backup", other := write(home / "notes", "mine"))
    run("install", "claude-code")
    assert other.read_text() == "mine"


def test_an_error_after_a_long_comment_names_its_own_line():
    with pytest.raises(ValueError, match="line 3 column 8"):
        jsonc.load('{/* one\ntwo */\n\u00a0 "a": ?}')
