import os

import pytest
from hypothesis import HealthCheck, settings

from tinyjuice import Engine, MemoryStore
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.runtime.config import config_path
from tinyjuice_mcp.system.caller import Caller
from tinyjuice_mcp.tools.dispatch import call_tool

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", parent=settings.get_profile("seeded"), derandomize=False, max_examples=2000)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the real user's config, store or proxy."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("TINYJUICE_", "XDG_", "CLAUDE_", "CODEX_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture
def caller(home):
    return Caller.of_this_process()


@pytest.fixture
def config_file(caller):
    """The path of the user's config, in a folder that exists."""
    caller.folder("config").mkdir(parents=True, exist_ok=True)
    return config_path(caller)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def engine():
    return Engine(MemoryStore())


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    return folder


@pytest.fixture
def runtime(root):
    return Runtime({"root": [str(root)], "store": "memory"})


@pytest.fixture
def call(runtime):
    """call("file_read", path="a.py") gives the tool's Reply."""
    return lambda tool, **arguments: call_tool(runtime, runtime.context(), tool, arguments)
