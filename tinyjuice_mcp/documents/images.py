"""An image's size in pixels, if its file is whole. A model's API refuses a broken one on every later turn too."""

import struct
import zlib
from contextlib import suppress

Size = tuple[int, int]

_JPEG_FRAMES = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}  # those three are tables and a reserved code
_JPEG_END = b"\xff\xd9"
_WEBP_SIDE = 2**14 - 1


def size_of(data: bytes, media_type: str) -> Size | None:
    """Width and height. None if the file is cut short or its structure is broken; the pixels are not decoded."""
    read = {"image/png": _png, "image/jpeg": _jpeg, "image/gif": _gif, "image/webp": _webp}[media_type]
    with suppress(struct.error, IndexError):
        size = read(data)
        return size if size and all(size) else None
    return None


def _png(data: bytes) -> Size | None:
    if not data.startswith(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"):
        return None
    at, kind = 8, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, at)
        end = at + 8 + length
        if struct.unpack_from(">I", data, end) != (zlib.crc32(data[at + 4 : end]),):
            return None
        at = end + 4
    return struct.unpack_from(">II", data, 16)


def _jpeg(data: bytes) -> Size | None:
    at = 2
    while data[at] == 0xFF:
        if data[at + 1] in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", data, at + 5)
            return (width, height) if data.find(_JPEG_END, at) > 0 else None
        is_padding = data[at + 1] == 0xFF
        at += 1 if is_padding else 2 + int.from_bytes(data[at + 2 : at + 4])
    return None


def _gif(data: bytes) -> Size | None:
    at = 13 + _palette_bytes(data[10])
    while data[at] != ord(";"):
        if data[at] == ord(","):  # a frame
            at += 11 + _palette_bytes(data[at + 9])
        elif data[at] == ord("!"):  # an extension
            at += 2
        else:
            return None
        while data[at]:  # runs of data, each after its length
            at += 1 + data[at]
        at += 1
    return struct.unpack_from("<HH", data, 6)


def _palette_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _webp(data: bytes) -> Size | None:
    length, kind = struct.unpack_from("<I4x4s", data, 4)
    if len(data) < length + 8:
        return None
    if kind == b"VP8X":  # extended
        return int.from_bytes(data[24:27], "little") + 1, int.from_bytes(data[27:30], "little") + 1
    if kind == b"VP8L":  # lossless
        [bits] = struct.unpack_from("<I", data, 21)
        return (bits & _WEBP_SIDE) + 1, (bits >> 14 & _WEBP_SIDE) + 1
    width, height = struct.unpack_from("<HH", data, 26)
    return width & _WEBP_SIDE, height & _WEBP_SIDE
