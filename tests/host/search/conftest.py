import pytest


@pytest.fixture
def write(root):
    """write({"src/a.py": "text or bytes"}) makes files in the root."""

    def write(files, folder=root):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


@pytest.fixture
def search(call):
    """The text of a search that must succeed."""

    def search(query, **arguments):
        reply = call("search_read", query=query, **arguments)
        assert not reply.is_error, reply.text
        return reply.text

    return search
