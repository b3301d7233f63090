"""The images in fixtures/images are 5x3 pixels of one colour, as Pillow saved them."""

import base64
import bz2
import gzip
import importlib.util
import io
import lzma
import pickle
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest
from click.testing import CliRunner
from mcp import Client

from tinyjuice_mcp.cli import cli
from tinyjuice_mcp.runtime.clients import MAX_IMAGE_BYTES
from tinyjuice_mcp.server.app import build_server

IMAGES = sorted((Path(__file__).parents[3] / "fixtures/images").iterdir())


def png(width=1, padding=0):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0)
    bodies = [header, b"paDd" + bytes(padding), b"IDAT" + zlib.compress(bytes(width + 1)), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, bodies))


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.txt"), "text")
    return data.getvalue()


@pytest.fixture
def read(call, root):
    def read(data, name="file"):
        (root / name).write_bytes(data)
        return call("file_read", path=name)

    return read


@pytest.mark.parametrize("path", IMAGES, ids=lambda path: path.name)
def test_an_image_is_known_by_its_content_and_refused_when_cut(read, path):
    data = path.read_bytes()
    reply = read(data, "named.txt")
    [image] = reply.images
    assert (image.media_type, image.data) == ("image/" + path.suffix[1:].replace("jpg", "jpeg"), data)
    assert "5x3 pixels" in reply.text and reply.reports[0].kind == "image"
    assert read(data + b"appended by a server").images
    for cut in (read(data[:-4]), read(data[:20]), read(data[:20] + b"\0;")):
        assert cut.is_error and "cut short" in cut.text and not cut.images


def test_an_image_over_a_limit_says_how_to_shrink_it(read):
    padding = MAX_IMAGE_BYTES - len(png())
    assert read(png(padding=padding)).images and read(png(8000)).images
    for data, limit in ((png(padding=padding + 1), "700,000"), (png(8001), "8000 a side")):
        reply = read(data, "-a b.png")
        assert reply.is_error and limit in reply.text and not reply.images
        assert "`magick './-a b.png' -resize" in reply.text and "-crop" in reply.text and "extent=600kb" in reply.text


@pytest.mark.anyio
async def test_images_share_one_limit_and_reach_the_client_in_order(runtime, root):
    files = {"a": png(1, 400_000), "b": png(2, 400_000), "c": png(3), "d": b"text\n"}
    for name, data in files.items():
        (root / name).write_bytes(data)
    async with Client(build_server(runtime)) as client:
        text, *images = (await client.call_tool("file_read", {"paths": list(files)})).content
    assert [base64.b64decode(image.data) for image in images] == [files["a"], files["c"]]
    assert {image.mime_type for image in images} == {"image/png"}
    assert text.text.endswith('text\n[no room for the rest; next: file_read(paths=["b"])]')


def test_the_command_prints_no_image_bytes(root):
    (root / "a.png").write_bytes(png())
    result = CliRunner().invoke(cli, ["read", "a.png", "--root", str(root)])
    assert result.stdout == "[a PNG image of 1x1 pixels]" and "MCP client" in result.stderr


BINARIES = [
    ("my files", zipped(), "a zip archive. `unzip -l 'my files'`"),
    ("a.DOCX", zipped(), "Word document"),
    ("a", gzip.compress(b"text"), "`gzip -dc a`"),
    ("a", bz2.compress(b"text"), "bzip2"),
    ("a", lzma.compress(b"text"), "xz"),
    ("a", tarfile.TarInfo("a.txt").tobuf(), "`tar -tf a`"),
    ("a", b"SQLite format 3\0", "`sqlite3 a .schema`"),
    ("a", importlib.util.MAGIC_NUMBER + bytes(12), "pyc"),
    ("a", pickle.dumps({"a": 1}), "pickle"),
    ("a", b"\xca\xfe\xba\xbe\0\0\0\x41", "Java class"),
    ("a", b"\xca\xfe\xba\xbe\0\0\0\x02", "Mach-O"),
    ("a", b"\0\0\0\x18ftypheic", "HEIC"),
    ("a", b"ab\0cd", "no known format"),
    ("a", b"id,note\n1,ok\0\n", "stray NUL bytes, `tr -d '\\0' < a`"),
]


@pytest.mark.parametrize(("name", "data", "words"), BINARIES, ids=[words for *_, words in BINARIES])
def test_another_binary_is_refused_by_its_name(read, name, data, words):
    reply = read(data, name)
    assert reply.is_error and words in reply.text


STARTS = [
    "MZ",
    "BM",
    "GIF89a",
    "GIF89a —",
    "PK",
    "ID3",
    "RIFF is WAVE",
    "RIFF....WEBPVP8",
    "BZh91AY&SY",
    "OTTO",
    "PAR1",
]


@pytest.mark.parametrize("start", [*STARTS, "!<arch>\ndebian-binary", "%PDF-1.7", "%PDF-1.7\n", "See %PDF-1.4"])
def test_text_that_starts_like_a_format_is_read(read, start):
    text = f"{start} opens such a file.\n"
    assert read(text.encode(), "notes.png").text == text
