from types import SimpleNamespace

import pytest
from mcp import Client, types
from mcp.types import methods

from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.server.app import build_server
from tinyjuice_mcp.server.roots import path_of

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore:.*roots capability is deprecated")]
both_protocols = pytest.mark.parametrize("mode", ["legacy", "auto"])


@pytest.mark.parametrize(
    ("uri", "on_windows", "in_ubuntu"),
    [
        ("file://server/share/my%20x", r"\\server\share\my x", None),
        ("file:////server/share/x", r"\\server\share\x", "//server/share/x"),
        ("file://wsl.localhost/Ubuntu/home/x", r"\\wsl.localhost\Ubuntu\home\x", "/home/x"),
        ("file://wsl$/ubuntu/home/x", r"\\wsl$\ubuntu\home\x", "/home/x"),
        ("file://wsl%24/Debian/home/x", r"\\wsl$\Debian\home\x", None),
        ("file:///c%3A/src", r"c:\src", "/c:/src"),
        ("file://C:/src", r"C:\src", None),
        (r"C:\src", r"C:\src", None),
        ("FILE://LOCALHOST/src/C#/app", None, "/src/C#/app"),
        ("file:/src", None, "/src"),
        ("/src/100%25", None, "/src/100%25"),
        ("file://", None, None),
        ("src", None, None),
        ("vscode-remote://ssh-remote+box/src", None, None),
    ],
)
def test_the_path_that_a_root_names(uri, on_windows, in_ubuntu):
    paths = [path_of(uri, windows=windows, distribution="Ubuntu") for windows in (True, False)]
    assert [path and str(path) for path in paths] == [on_windows, in_ubuntu]


@pytest.fixture
def read(tmp_path, monkeypatch):
    for name in ("working", "project"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(name)
    monkeypatch.chdir(tmp_path / "working")
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)

    async def read_with(answer, mode="legacy"):
        async def list_roots(_):
            return answer

        server = build_server(Runtime({"store": "memory"}))
        async with Client(server, mode=mode, list_roots_callback=list_roots) as client:
            result = await client.call_tool("file_read", {"path": "a.txt"})
        return result.is_error, [block.text for block in result.content]

    return read_with


def listing(*uris):
    return types.ListRootsResult(roots=[types.Root(uri=uri) for uri in uris])


@both_protocols
@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows would look for the share")
@pytest.mark.parametrize("uri", ["file://server/share/x", "file://wsl$/Elsewhere/home/x", "file:///no/such/folder"])
async def test_no_folder_stands_in_for_a_root_that_cannot_be_opened(read, mode, uri):
    is_error, (message,) = await read(listing(uri), mode)
    assert is_error
    assert uri in message
    assert "--root" in message


@both_protocols
async def test_the_other_roots_are_served_and_the_lost_one_is_named(read, tmp_path, mode):
    gone = (tmp_path / "gone").as_uri()
    is_error, (text, note) = await read(listing(gone, (tmp_path / "project").as_uri()), mode)
    assert (is_error, text) == (False, "project")
    assert gone in note


@both_protocols
async def test_a_client_with_no_roots_gets_the_working_folder(read, mode):
    assert await read(listing(), mode) == (False, ["working"])


async def test_a_client_that_does_not_support_roots_after_all_gets_no_note(read):
    assert await read(types.ErrorData(code=types.METHOD_NOT_FOUND, message="no")) == (False, ["working"])


async def test_a_client_that_fails_to_list_its_roots_is_told_of_the_default(read):
    _, (text, note) = await read(types.ErrorData(code=types.INTERNAL_ERROR, message="not now"))
    assert text == "working"
    assert "did not list its roots" in note


@pytest.mark.parametrize(("roots", "is_refused"), [(None, False), ([types.Root.model_construct()], True)])
async def test_a_missing_list_is_not_a_malformed_one(read, monkeypatch, roots, is_refused):
    unchecked = SimpleNamespace(**vars(methods) | {"validate_client_result": lambda *_: None})
    monkeypatch.setattr("mcp.client.session._methods", unchecked)  # in the client alone, so that it sends the reply
    is_error, texts = await read(types.ListRootsResult.model_construct(roots=roots))
    assert is_error == is_refused
    assert ("malformed" if is_refused else "did not list its roots") in texts[-1]
