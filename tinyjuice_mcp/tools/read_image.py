"""file_read of a PNG, JPEG, GIF or WebP file."""

from pathlib import Path

from tinyjuice import InputError
from tinyjuice.views import unchanged
from tinyjuice_mcp.documents.images import size_of
from tinyjuice_mcp.runtime import Image, Reply
from tinyjuice_mcp.runtime.clients import MAX_IMAGE_BYTES, MAX_IMAGE_SIDE
from tinyjuice_mcp.system.files import read_start
from tinyjuice_mcp.system.formats import Format, advice_for

_SHRINK = (
    "Read a smaller copy: `magick {} -resize 1568x1568 -define jpeg:extent=600kb small.jpg`, or on macOS "
    "`sips -Z 1568 -s format jpeg {} --out small.jpg`. For a long screenshot, `magick {} -crop x1568 +repage part.jpg` "
    "makes parts that stay legible. Or ask the user to attach it."
)


def read_image(path: Path, name: str, kind: Format) -> Reply:
    """Raises InputError if it is too large or damaged."""
    data = read_start(path, name, MAX_IMAGE_BYTES + 1)
    if len(data) > MAX_IMAGE_BYTES:
        problem = f"{path.stat().st_size:,} bytes, and the limit is {MAX_IMAGE_BYTES:,}"
        raise InputError(f"{name} is {kind.name} of {problem}. {advice_for(_SHRINK, name)}")
    if not (size := size_of(data, kind.image_type)):
        raise InputError(f"{name} is {kind.name}, but damaged or cut short. Make or get it again.")
    described = f"{kind.name} of {size[0]}x{size[1]} pixels"
    if max(size) > MAX_IMAGE_SIDE:
        raise InputError(
            f"{name} is {described}, and the limit is {MAX_IMAGE_SIDE} a side. {advice_for(_SHRINK, name)}"
        )
    caption = f"[{described}]"
    # Statistics count the caption alone: nothing is saved, and each model prices pixels in its own way.
    return Reply(caption, reports=(unchanged(caption, "image").report,), images=(Image(kind.image_type, data),))
