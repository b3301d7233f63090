"""What pdfium knows of a PDF: each line with its place and type, and the bookmarks."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import pypdfium2
import pypdfium2.raw as pdfium

# pdfium writes U+FFFE, or U+0002 for a single character, in place of a hyphen and the line end after it.
_HYPHENS = "\ufffe\x02"
_ROW = re.compile(rf"[^\r\n{_HYPHENS}]+[{_HYPHENS}]?")
_WORD = re.compile(r"[^\s\x00-\x1f]\S*")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe]")
_LINE_NUMBER = re.compile(r"\d+ +")
_COMMENT = re.compile(r"\s(?:#|//|/\*|;;|--\s|%\s)")  # which may be in a proportional font
_NARROW, _WIDE = re.compile(r"[iljtf]"), re.compile(r"[mwnoaeduhp]")
_BOLD = re.compile(r"bold|black|demi|-medi|(?:cm|sf)\w*bx", re.IGNORECASE)  # NimbusRomNo9L-Medi, CMBX12
_MONOSPACED = re.compile(
    r"""
      mono(?!type) | nimbusmon          # DejaVuSansMono, LMMono10-Regular
    | courier | consol | menlo | monaco # Courier-Bold, Inconsolata, LucidaConsole
    | (?:cm|sf|x)\w{0,2}tt              # TeX's CMTT10, CMSLTT10, SFTT1000, t1xtt
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NAME_BYTES = 128
_TOUCHING = 1.4  # of a character's width, from its start to the next one's
_SAME_ROW = 0.55  # of the type's size, since pdfium starts a line at a subscript
_SPACE = 0.28  # of the type's size, in a proportional font


@dataclass(slots=True, eq=False)
class Line:
    """Lengths are in points, along and across the text's own direction. `y` is the baseline, and grows upwards."""

    text: str
    x: float
    y: float
    size: float
    right: float
    """Where the last character starts."""
    is_bold: bool = False
    is_hyphenated: bool = False
    words: list[tuple[float, str]] = field(default_factory=list)
    """Only for monospaced text: where each word starts."""
    pitch: float = 0
    """The width of a monospaced character, if a word is long enough to tell."""
    level: int = 0
    """Of a heading."""

    @property
    def spread(self) -> float:
        """The room for each character, in the type's size. Prose takes under a half, and cells take more."""
        return (self.right - self.x) / (self.size * len(self.text))


@dataclass(frozen=True, slots=True)
class Bookmark:
    title: str
    level: int
    page: int
    y: float | None


def bookmarks_of(document: pypdfium2.PdfDocument) -> Iterator[Bookmark]:
    for entry in document.get_toc():
        place = entry.get_dest()
        if place and (page := place.get_index()) is not None and page < len(document):
            mode, numbers = place.get_view()
            tops = {pdfium.PDFDEST_VIEW_XYZ: numbers[1:2], pdfium.PDFDEST_VIEW_FITH: numbers[:1]}.get(mode)
            with suppress(UnicodeDecodeError):  # a title that was cut inside a character
                yield Bookmark(" ".join(entry.get_title().split()), entry.level + 1, page, tops[0] if tops else None)


class PageReader:
    """A call to pdfium for every character would take several times as long, so a line is known by a few of them."""

    def __init__(self, page: pypdfium2.PdfTextPage, number: int, monospaced: dict[str, bool]) -> None:
        """`monospaced` is what earlier pages have shown of each font."""
        self.owner = page  # the handle is freed with it
        self.page, self.number, self.monospaced = page.raw, number, monospaced
        self.text: str = page.get_text_range()
        if len(self.text) != page.count_chars():  # some were left out or merged, so indexes would be wrong
            codes = (pdfium.FPDFText_GetUnicode(self.page, index) for index in range(page.count_chars()))
            self.text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        self.name, self.matrix = ctypes.create_string_buffer(_NAME_BYTES), pdfium.FS_MATRIX()
        self.x, self.y = ctypes.c_double(), ctypes.c_double()
        self.direction = 1.0, 0.0

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        for row in _ROW.finditer(self.text):
            if not (first := _WORD.search(self.text, *row.span())):
                continue
            line = self._line(row.start(), first.start(), row.start() + len(row[0].rstrip()))
            if lines and _continues(lines[-1], line):
                _append(lines[-1], line)
            elif line.text:
                lines.append(line)
        return lines

    def _line(self, margin: int, start: int, stop: int) -> Line:
        raw, last = self.text[start:stop], stop - 1
        samples = (last, self._word_from((start + last) // 2, stop), start)  # `direction` is left as the first's
        size = sorted(map(self._size, samples))[1]
        (x, y), (right, _) = self._place(start), self._place(last)
        line = Line(_clean(raw), x, y, size, right, is_hyphenated=raw[-1] in _HYPHENS)
        line.is_bold = all(_BOLD.search(self._font(index)) for index in samples)
        if self._is_code(start, stop):
            self._measure_words(line, start, stop)
        elif margin < start and (spaces := round((x - self._place(margin)[0]) / (size * _SPACE))) > 1:
            line.text = " " * min(spaces, 40) + line.text
        return line

    def _is_code(self, start: int, stop: int) -> bool:
        if number := _LINE_NUMBER.match(self.text, start, stop):
            start = number.end()
        if not self._is_monospaced(start, stop):
            return False
        if comment := _COMMENT.search(self.text, start - 1, stop):
            stop = comment.start()
        words = list(_WORD.finditer(self.text, start, stop))
        return all(self._is_monospaced(word.start(), stop) for word in words if word[0].isascii())

    def _is_monospaced(self, index: int, stop: int) -> bool:
        """Few fonts set the flag for it, so it is told by the name, or else by an "i" that is as wide as an "m"."""
        font = self._font(index)
        if font in self.monospaced:
            return self.monospaced[font]
        if _MONOSPACED.search(font):
            return self.monospaced.setdefault(font, True)
        letters = [found.start() for kind in (_NARROW, _WIDE) if (found := kind.search(self.text, index, stop))]
        if len(letters) < 2 or any(self._font(letter) != font for letter in letters):
            return False
        narrow, wide = map(self._width, letters)
        is_even = math.isclose(narrow, wide, rel_tol=0.03) and self.text[index:stop].isascii()
        return self.monospaced.setdefault(font, is_even)

    def _measure_words(self, line: Line, start: int, stop: int) -> None:
        """pdfium gives one space for a gap of any width, even the slight ones that LaTeX's listings leave."""
        spans: list[tuple[int, int]] = []
        for word in _WORD.finditer(self.text, start, stop):
            x, text, first = self._place(word.start())[0], _clean(word[0]), word.start()
            # Two names stay apart, however a justified line has squeezed them.
            if spans and not (self.text[spans[-1][1]] + text[:1]).isalnum() and self._touches(spans[-1][1], x):
                (x, before), first = line.words.pop(), spans.pop()[0]
                text = before + text
            line.words.append((x, text))
            spans.append((first, word.end() - 1))
        (x, text), (_, last) = max(zip(line.words, spans, strict=True), key=lambda pair: len(pair[0][1]))
        if len(text) > 1 and text.isascii():
            line.pitch = (self._place(last)[0] - x) / (len(text) - 1)

    def _touches(self, index: int, x: float) -> bool:
        """Whether there is no room for a space between a monospaced character and what starts at `x`."""
        step = x - self._place(index)[0]
        is_near = 0 < step < _TOUCHING * self._width(index)
        return is_near and self.text[index].isascii() and self.monospaced.get(self._font(index), False)

    def _word_from(self, index: int, stop: int) -> int:
        """A space that pdfium made up has no font."""
        word = _WORD.search(self.text, index, stop)
        return word.start() if word else stop - 1

    def _size(self, index: int) -> float:
        matrix = self.matrix
        pdfium.FPDFText_GetMatrix(self.page, index, matrix)
        scale = math.hypot(matrix.a, matrix.b) or 1
        self.direction = matrix.a / scale, matrix.b / scale
        size: float = abs(pdfium.FPDFText_GetFontSize(self.page, index)) * scale
        return max(round(size, 1), 1)

    def _place(self, index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetCharOrigin(self.page, index, self.x, self.y)
        x, y, (cosine, sine) = self.x.value, self.y.value, self.direction
        return x * cosine + y * sine, y * cosine - x * sine

    def _width(self, index: int) -> float:
        box = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(self.page, index, box)
        return float(box.right - box.left if self.direction[0] else box.top - box.bottom)

    def _font(self, index: int) -> str:
        length = pdfium.FPDFText_GetFontInfo(self.page, index, self.name, _NAME_BYTES, None)
        if 1 < length <= _NAME_BYTES:
            return self.name.value.decode("latin-1").rpartition("+")[2]
        # A Type 3 font has no name, and its address holds only while the page is open.
        font = pdfium.FPDFTextObj_GetFont(pdfium.FPDFText_GetTextObject(self.page, index))
        return f"{self.number} {ctypes.cast(font, ctypes.c_void_p).value}"


def _clean(text: str) -> str:
    if text.isprintable():
        return text
    # A character outside the basic plane may come as its two halves.
    return _CONTROL.sub("", text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _continues(line: Line, piece: Line) -> bool:
    return piece.x > line.right and abs(piece.y - line.y) < _SAME_ROW * max(line.size, piece.size)


def _append(line: Line, piece: Line) -> None:
    if len(piece.text) > len(line.text):
        line.size, line.y = piece.size, piece.y
    line.text += " " + piece.text.lstrip()
    line.right, line.is_hyphenated, line.is_bold = piece.right, piece.is_hyphenated, line.is_bold and piece.is_bold
    if line.words and piece.words:
        line.words += piece.words
    else:
        line.words = []
