import os
import re
import sys

import pytest

from tinyjuice import InputError
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system import files

TOKEN = "ghp_" + "aB3dE6gH9" * 4
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symlinks and FIFOs")


def workspace(**settings):
    return Runtime(settings).context().workspace


@posix_only
def test_either_spelling_of_a_linked_root_is_accepted(root, tmp_path):
    (root / "a.txt").touch()
    (link := tmp_path / "link").symlink_to(root)
    linked = workspace(root=[str(link)])
    assert linked.resolve(str(link / "a.txt")) == linked.resolve(str(root / "a.txt")) == linked.resolve("a.txt")


@posix_only
@pytest.mark.parametrize("path", ["../outside.txt", "escape", "../project-two/a", "../missing"])
def test_paths_stay_inside_the_roots(call, root, tmp_path, path):
    (tmp_path / "outside.txt").write_text("private")
    (root / "escape").symlink_to(tmp_path / "outside.txt")
    assert "outside the workspace" in call("file_read", path=path).text


@pytest.mark.parametrize("place", ["home", "top"])
def test_home_and_the_top_folder_are_never_implied_roots(home, monkeypatch, place):
    monkeypatch.chdir(home if place == "home" else home.anchor)
    with pytest.raises(InputError, match="--root"):
        workspace().resolve("a.txt")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home / "code"))
    assert workspace().roots == (home.resolve() / "code",)


def test_missing_path_suggests_near_ones(call, root):
    (root / "src/net").mkdir(parents=True)
    (root / "src/net/client.py").touch()
    for path in ("src/net/cleint.py", "client.py", "lib/Client.py"):
        assert call("file_read", path=path).text.endswith("Did you mean src/net/client.py?")


@posix_only
def test_unreadable_things_get_a_clear_refusal(call, root):
    os.mkfifo(root / "pipe")
    (root / "loop").symlink_to("loop")
    (root / "image.py").write_bytes(b"\x7fELF\0\0")
    expected = {"pipe": "not a regular file", "loop": "leads nowhere", "image.py": "binary", "a\0b": "usable"}
    expected["n" * 5000] = "not a usable path" if sys.version_info < (3, 14) else "does not exist"
    for path, message in expected.items():
        reply = call("file_read", path=path)
        assert reply.is_error
        assert message in reply.text
        assert "fault" not in reply.text


@pytest.mark.parametrize("name", [".env", ".ENV.local", "id_ed25519", "server.key"])
def test_credential_files_need_the_users_consent(call, root, name):
    (root / name).write_text("A=1")
    assert "allow_credential_files" in call("file_read", path=name).text
    assert workspace(root=[str(root)], allow_credential_files=True).resolve(name).name == name


def test_variants_and_copies_of_credential_files_are_hidden_everywhere(call, root):
    hidden = [".env-prod", ".env_local", ".env~", ".env2", "#.env#", ".env copy 2", "prod.env.bak", ".npmrc.orig"]
    hidden += ["id_rsa.old", "id_rsa_backup", ".id_rsa.swp", "server.key.~1~", "tls.pem.2026-01-02", ".netrc.1"]
    hidden += ["credentials (1).json", "credentials - Copy.json", "credentials.json.bak~", "credentials.bak.json"]
    shown = [".env-example", ".env_sample", ".env.example~", ".env.example.bak", ".env.d.ts", ".environment"]
    shown += ["env.py", "credentials.py", "credentials.py.bak", "id_rsa.pub.old", "notes.txt~", "credentials_test.go"]
    for name in hidden + shown:
        (root / name).write_text("NEEDLE=1\n")
    assert [name for name in hidden + shown if call("file_read", path=name).is_error] == hidden
    found = call("search_read", query="NEEDLE", match="literal", max_files=50, max_tokens=4000).text
    assert sorted(re.findall(r"(?m)^(.+) \(1 line", found)) == sorted(shown)
    rows = re.sub(r"(?m)^\[.*", "", call("file_read", path=".", max_tokens=4000).text)  # a note names what was skipped
    assert ".environment" in rows
    assert [name for name in hidden if name in rows] == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("file_read", {"path": TOKEN}),
        ("file_read", {"path": f"{TOKEN[:-1]}.md"}),
        ("file_read", {"path": "notes.md", "symbols": ["ghp_aB3dE6gH9aB3dE6gH9aB3dE6gH9"]}),
        ("file_read", {"path": "notes.md", TOKEN: 1}),
        ("search_read", {"query": "a", "path": TOKEN}),
        ("search_read", {"query": "a", "include": [f"[ {TOKEN}"]}),
    ],
)
def test_errors_and_suggestions_are_masked(call, root, tool, arguments):
    (root / "notes.md").write_text(f"# {TOKEN}\n")
    (root / f"{TOKEN}.md").touch()
    reply = call(tool, **arguments)
    assert reply.is_error
    assert "[REDACTED:github-token]" in reply.text
    assert TOKEN not in reply.text + reply.note


def test_templates_and_public_keys_are_not_credentials(call, root):
    for name in (".env.example", "id_ed25519.pub"):
        (root / name).write_text("A=1")
        assert call("file_read", path=name).text == "A=1"


@pytest.mark.parametrize(("encoding", "note"), [("utf-8", ""), ("utf-16", "[decoded from utf-16le]")])
def test_exact_read_gives_the_same_characters_every_time(call, root, encoding, note):
    text = "# Café  \r\n\r\n\r\ntext 😀 \nDB_PASSWORD=swordfish"
    (root / "née file.md").write_bytes(text.encode(encoding))
    for _ in range(2):
        reply = call("file_read", path="née file.md")
        assert (reply.text, reply.note) == (text, note)


def test_ranges_of_a_file_over_the_limit_still_work(call, root, monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 100_000)
    (root / "big.log").write_text("".join(f"row {n}\n" for n in range(1, 40_001)), newline="")
    assert call("file_read", path="big.log", lines="39999-40005").text == "row 39999\nrow 40000\n"
    assert 'lines="A-B"' in call("file_read", path="big.log", mode="stub").text
