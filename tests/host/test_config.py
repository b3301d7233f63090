import pytest
from click.testing import CliRunner

from tinyjuice import InputError
from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.config import config_path, load_settings
from tinyjuice_mcp.system.caller import Caller


def write_config(text, encoding="utf-8"):
    path = config_path(Caller.of_this_process())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding=encoding)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("profil = 'off'", "unknown key profil"),
        ("profile = 'most'", "profile: Input should be 'full', 'light', 'off' or 'auto'"),
        ("[web]\nchar_limit = 5", "web.char_limit: Input should be greater"),
        ("allow_shell = 'no'", "allow_shell: Input should be a valid boolean"),
        ("[tool_profiles]\nbuild = 'most'", "tool_profiles.build"),
        ("root = ['code']", "root: .*absolute"),
        ("root = '~no-such-user/code'", "root: .*absolute"),
        ("[retention]\nmax_mib = inf", "retention.max_mib: Input should be a finite number"),
        ("a = \n", "line 1"),
    ],
)
def test_errors_name_the_key(text, message):
    write_config(text)
    with pytest.raises(InputError, match=message):
        load_settings({}, Caller.of_this_process())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_saved_on_windows_reads_the_same(encoding):
    write_config("# café\r\nprofile = 'off'\r\n", encoding)
    assert load_settings({}, Caller.of_this_process()).profile == "off"


def test_flag_beats_variable_beats_file(tmp_path, monkeypatch):
    for name in ("flag", "variable", "file"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "which.txt").write_text(name)

    def read(*flags):
        return CliRunner().invoke(cli, ["read", "which.txt", "--store", "memory", *flags]).output

    write_config(f"root = '{tmp_path / 'file'}'")
    assert read() == "file"
    monkeypatch.setenv("TINYJUICE_ROOT", str(tmp_path / "variable"))
    assert read() == "variable"
    assert read("--root", str(tmp_path / "flag")) == "flag"


def test_a_project_cannot_widen_access(root, monkeypatch):
    for name in ("config.toml", "tinyjuice.toml", ".tinyjuice/config.toml"):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("allow_shell = true\nroot = ['/']")
    monkeypatch.chdir(root)
    context = Runtime().context()
    assert (context.settings.allow_shell, context.workspace.roots) == (False, (root.resolve(),))


@pytest.mark.parametrize(
    ("client", "profile"), [("claude-code", "light"), ("Visual Studio Code", "light"), ("claude-ai", "full")]
)
def test_auto_follows_the_client(client, profile):
    assert Runtime({"profile": "auto"}).context(client=client).profile == profile


def test_store_bounds_follow_an_edit():
    runtime = Runtime()
    assert (runtime.store.max_bytes, runtime.store.max_seconds) == (512 * 2**20, 7 * 86_400)
    write_config("[retention]\nmax_mib = 1\nmax_days = 0.5")
    assert (runtime.store.max_bytes, runtime.store.max_seconds) == (2**20, 43_200)


def test_a_tilde_in_the_configs_own_path_is_the_home(home, monkeypatch):
    (home / "mine.toml").write_text("profile = 'off'")
    monkeypatch.setenv("TINYJUICE_CONFIG", "~/mine.toml")
    assert load_settings({}, Caller.of_this_process()).profile == "off"
