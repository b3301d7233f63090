"""Binary formats by their first bytes: what each is called, and how else to look into it."""

import re
import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath

from tinyjuice_mcp.system.decoding import SNIFFED_BYTES

_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
_PDF_REACH = 1024  # readers allow so much before the header
_PDF_OBJECT = re.compile(rb"\d\s+\d+\s+obj")
_NOT_IN_TEXT = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")  # control codes, less white space and a colour's escape

_AS_IMAGE = "Convert it for file_read: `magick {} out.jpg`, or on macOS `sips -s format jpeg {} --out out.jpg`."
_SEE_IMAGE = "file_read shows it as an image."
_PROBE = "`ffprobe {}` lists its streams and tags."
_UNZIP = "`unzip -l {}` lists its files, and `unzip -p {} NAME` prints one."
_PANDOC = "`pandoc -t gfm {}` prints its text."
_SHEET = "`soffice --headless --convert-to csv {}` writes its first sheet as text."
_AS_PDF = "`soffice --headless --convert-to pdf {}` writes a PDF for file_read."
_SYMBOLS = "`nm {}` lists its symbols, and `strings {}` its text."


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    """With its article."""
    advice: str
    """Each {} stands for the file."""
    image_type: str = ""
    """The media type, if models take it as an image."""

    def next_step(self, path: str) -> str:
        return advice_for(self.advice, path)


def advice_for(advice: str, path: str) -> str:
    """With the path for each {}, as a shell and a program will take it."""
    return advice.replace("{}", shlex.quote(f"./{path}" if path.startswith("-") else path))


def _packed(name: str, program: str) -> Format:
    return Format(
        name, f"`{program} -dc {{}}` prints what it holds; if that is a tar archive, `tar -tf {{}}` lists it."
    )


_ZIP = Format("a zip archive", _UNZIP)
_BY_START = {
    rb"\x89PNG": Format("a PNG image", _SEE_IMAGE, "image/png"),
    rb"\xff\xd8\xff": Format("a JPEG image", _SEE_IMAGE, "image/jpeg"),
    rb"GIF8[79]a": Format("a GIF image", _SEE_IMAGE, "image/gif"),
    rb"RIFF....WEBPVP8": Format("a WebP image", _SEE_IMAGE, "image/webp"),
    rb"BM.{12}[\x0c-\x7c]\0\0\0": Format("a BMP image", _AS_IMAGE),
    rb"II[*+]\0|MM\0[*+]": Format("a TIFF image", _AS_IMAGE),
    rb"\0...ftypavi[fs]": Format("an AVIF image", _AS_IMAGE),
    rb"\0...ftyp(?:hei[cx]|m[is]f1)": Format("a HEIC image", _AS_IMAGE),
    rb"8BPS\0": Format("a Photoshop image", _AS_IMAGE),
    rb"\0\0\x01\0[^\0]\0...\0": Format("an ICO icon", _AS_IMAGE),
    rb"\0...ftyp": Format("MP4 or QuickTime audio or video", _PROBE),
    rb"\x1aE\xdf\xa3": Format("Matroska or WebM video", _PROBE),
    rb"RIFF....AVI ": Format("AVI video", _PROBE),
    rb"RIFF....WAVE": Format("WAV audio", _PROBE),
    rb"ID3[\x02-\x04]\0|\xff[\xf2\xf3\xfa\xfb]": Format("MP3 audio", _PROBE),
    rb"OggS\0": Format("Ogg audio or video", _PROBE),
    rb"fLaC[\0\x80]": Format("FLAC audio", _PROBE),
    rb"PK(?:\x03\x04|\x05\x06)": _ZIP,
    rb"\xd0\xcf\x11\xe0": Format("an older or encrypted Office document, or an MSI installer", _AS_PDF),
    rb"\x1f\x8b": _packed("gzip data", "gzip"),
    rb"BZh\d1AY&SY": _packed("bzip2 data", "bzip2"),
    rb"\xfd7zXZ\0": _packed("xz data", "xz"),
    rb"\x28\xb5\x2f\xfd": _packed("Zstandard data", "zstd"),
    rb"\x04\x22\x4d\x18": _packed("LZ4 data", "lz4"),
    rb".{257}ustar(?:\0|  \0)": Format(
        "a tar archive", "`tar -tf {}` lists its files, and `tar -xOf {} NAME` prints one."
    ),
    rb"7z\xbc\xaf": Format("a 7-Zip archive", "`7z l {}` lists its files."),
    rb"Rar!\x1a\x07": Format("a RAR archive", "`unrar l {}` lists its files."),
    rb"!<arch>\ndebian-binary": Format("a Debian package", "`dpkg -c {}` lists its files."),
    rb"!<arch>\n": Format("a static library or ar archive", "`ar t {}` lists its files, and `nm {}` its symbols."),
    rb"\xed\xab\xee\xdb": Format("an RPM package", "`rpm -qlp {}` lists its files."),
    rb"SQLite format 3\0": Format("an SQLite database", "`sqlite3 {} .schema` lists its tables."),
    rb"PAR1\x15": Format("a Parquet table", "pyarrow.parquet.read_table, or DuckDB's read_parquet, reads it."),
    rb"ARROW1\0": Format("an Arrow table", "pyarrow.feather.read_table reads it."),
    rb"\x89HDF": Format("HDF5 data", "`h5dump -H {}` lists its datasets."),
    rb"\x93NUMPY": Format("a NumPy array", "numpy.load reads it."),
    rb"\x80[\x04\x05]\x95|\x80[\x02\x03][]}c(]": Format("a Python pickle", "`python -m pickletools {}` lists it."),
    rb"\x7fELF": Format("an ELF program or library", _SYMBOLS),
    # A class has its version where a universal binary has its small count of processors.
    rb"[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe\0\0\0[\x01-\x14]": Format("a Mach-O program or library", _SYMBOLS),
    rb"\xca\xfe\xba\xbe": Format("a Java class", "`javap -p -c {}` lists its members and code."),
    rb"MZ.*PE\0\0": Format("a Windows PE program or library", "`objdump -p {}` lists its imports and exports."),
    rb"\0asm": Format("a WebAssembly module", "`wasm2wat {}` prints it as text."),
    rb".[\x0d-\x0f]\r\n[\0-\x03]\0\0\0": Format("compiled Python (pyc)", "Read the .py file that it was made from."),
    rb"wOF[F2](?:\0|OTTO)": Format("a WOFF font", "`fc-scan {}` gives its names and coverage."),
    rb"(?:\0\x01\0\0|OTTO|ttcf)\0": Format("a TrueType or OpenType font", "`fc-scan {}` gives its names and coverage."),
    rb"bplist0": Format("a binary property list", "`plutil -p {}` prints it."),
    rb"\xd4\xc3\xb2\xa1|\n\r\r\n..\0\0M<\+\x1a": Format("a packet capture", "`tcpdump -nr {}` prints its packets."),
}
# What a zip holds is listed at its end, so these go by the name.
_ZIPS = {
    ".docx": Format("a Word document (docx)", _PANDOC),
    ".odt": Format("an OpenDocument text (odt)", _PANDOC),
    ".epub": Format("an EPUB book", _PANDOC),
    ".xlsx": Format("an Excel workbook (xlsx)", _SHEET),
    ".ods": Format("an OpenDocument spreadsheet (ods)", _SHEET),
    ".pptx": Format("a PowerPoint presentation (pptx)", _AS_PDF),
    ".odp": Format("an OpenDocument presentation (odp)", _AS_PDF),
    ".jar": Format("a Java archive (jar, a zip)", _UNZIP),
    ".whl": Format("a Python wheel (a zip)", _UNZIP),
}
UNKNOWN = Format(
    "of no known format, or UTF-16 saved without a byte order mark",
    "`file {}` may name it, and `xxd -l 256 {}` shows its start. "
    "If it is text with stray NUL bytes, `tr -d '\\0' < {}` prints it.",
)


def is_pdf(head: bytes, *, is_declared: bool) -> bool:
    """`is_declared` if its name or its media type says so."""
    if is_declared:
        return b"%PDF-" in head[:_PDF_REACH]
    return bool(_PDF_START.match(head, 0, _PDF_REACH) and _PDF_OBJECT.search(head, 0, SNIFFED_BYTES))


def format_of(head: bytes, path: str) -> Format | None:
    """`head` is the first SNIFFED_BYTES."""
    if not _NOT_IN_TEXT.search(head):  # a note may well start with "MZ" or "GIF89a"
        return None
    found = next((each for start, each in _BY_START.items() if re.match(start, head, re.DOTALL)), None)
    return _ZIPS.get(PurePosixPath(path).suffix.lower(), found) if found is _ZIP else found
