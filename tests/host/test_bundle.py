import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from tests.host.proxy.wire import REPOSITORY
from tinyjuice_mcp.tools import specs

REFERENCE = Path(os.environ.get("MCP_REFERENCE_FOLDER", "")).resolve()
# How the host turns a manifest and the picked folders into a command.
HOST_COMMAND = """
import {getMcpConfigForManifest} from "@anthropic-ai/mcpb";
const [manifest, extensionPath, roots] = JSON.parse(process.argv[1]);
const options = {manifest, extensionPath, systemDirs: {}, userConfig: {roots}, pathSeparator: "/"};
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
"""
INSTALLING_ENVIRONMENT = dict(os.environ)  # with the real home, where uv keeps its settings and cache

needs_reference = pytest.mark.skipif("MCP_REFERENCE_FOLDER" not in os.environ, reason="run scripts/reference")


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    subprocess.run([sys.executable, REPOSITORY / "scripts/bundle", folder / "tinyjuice.mcpb"], check=True)
    with zipfile.ZipFile(folder / "tinyjuice.mcpb") as archive:
        archive.extractall(folder / "my extensions")
    return folder / "my extensions"


def test_it_carries_the_source_and_names_the_real_tools(unpacked):
    manifest = json.loads((unpacked / "manifest.json").read_text())
    assert [tool["name"] for tool in manifest["tools"]] == [spec.name for spec in specs.ALWAYS_LISTED]
    assert manifest["user_config"]["roots"].items() >= {"type": "directory", "multiple": True}.items()
    for name in (manifest["server"]["entry_point"], "pyproject.toml", "engine/tinyjuice/engine.py"):
        assert (unpacked / name).is_file()
    assert not list(unpacked.rglob("*.pyc"))


def test_it_pins_a_python_that_the_project_supports(unpacked):
    pinned = (unpacked / ".python-version").read_text().strip()
    project = tomllib.loads((unpacked / "pyproject.toml").read_text())["project"]
    assert f"Programming Language :: Python :: {pinned}" in project["classifiers"]


@needs_reference
def test_the_official_validator_accepts_it(unpacked):
    subprocess.run([REFERENCE / "node_modules/.bin/mcpb", "validate", unpacked / "manifest.json"], check=True)


@needs_reference
@pytest.mark.anyio
async def test_it_starts_as_the_host_starts_it(unpacked, tmp_path):
    roots = [tmp_path / "first café", tmp_path / "second"]
    for root in roots:
        root.mkdir()
        (root / f"{root.name}.txt").write_bytes(root.name.encode())
    given = json.dumps([json.loads((unpacked / "manifest.json").read_text()), str(unpacked), list(map(str, roots))])
    config = json.loads(
        subprocess.check_output(["node", "--input-type=module", "-e", HOST_COMMAND, given], cwd=REFERENCE)
    )
    program = str(REFERENCE / "venv/bin" / config["command"])
    subprocess.run([program, "sync", "--quiet"], cwd=unpacked, env=INSTALLING_ENVIRONMENT, check=True)
    assert (
        f"version_info = {(unpacked / '.python-version').read_text().strip()}"
        in (unpacked / ".venv/pyvenv.cfg").read_text()
    )
    server = StdioServerParameters(command=program, args=config["args"], cwd=tmp_path.anchor, env={"UV_NO_SYNC": "1"})
    async with Client(stdio_client(server, sys.__stderr__), read_timeout_seconds=120) as client:
        for root in roots:
            assert (await client.call_tool("file_read", {"path": f"{root.name}.txt"})).content[0].text == root.name
