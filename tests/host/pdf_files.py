"""Small PDFs, written by hand from the standard fonts."""

FONTS = {"prose": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}


def at(y, text, font="prose", size=10, x=72):
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET"


def listing(y, code, x=72):
    """Indented by position alone, as TeX does it."""
    rows = enumerate(code.split("\n"))
    return [at(y - 12 * n, row.lstrip(), "code", x=x + 6 * (len(row) - len(row.lstrip()))) for n, row in rows if row]


def pdf(*pages, bookmarks=(), trailer="", annotations=()):
    """A page is a list of lines, each plain or placed with `at`. A bookmark is a title, a page's index and a y.

    `annotations` are the entries of each that the first page has.
    """
    fonts = "".join(f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{base}>>" for name, base in FONTS.items())
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    first = 4 + 2 * len(pages)
    added = " ".join(f"{first + len(bookmarks) + index} 0 R" for index in range(len(annotations)))
    form = f"/AcroForm<</Fields[{added}]>>" if annotations else ""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R{form}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</First {first} 0 R>>" if bookmarks else "<<>>",
    ]
    for index, lines in enumerate(pages):
        stream = "\n".join(line if line.startswith("BT ") else at(748 - 12 * n, line) for n, line in enumerate(lines))
        page = f"/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>/Contents {5 + 2 * index} 0 R"
        page += f"/Annots[{added}]" if added and not index else ""
        objects += [f"<</Type/Page/Parent 2 0 R{page}>>", f"<</Length {len(stream)}>>stream\n{stream}\nendstream"]
    for index, (title, page, y) in enumerate(bookmarks, 1):
        following = f"/Next {first + index} 0 R" if index < len(bookmarks) else ""
        objects.append(f"<</Title({title})/Dest[{4 + 2 * page} 0 R/XYZ 0 {y} 0]{following}>>")
    objects += [f"<</Type/Annot/Rect[72 72 144 90]{each}>>" for each in annotations]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()
