import re
from pathlib import Path

from tinyjuice.compressors.transforms import Request
from tinyjuice.text.source import Source

FIXTURES = Path(__file__).parents[3] / "fixtures"
GAP = re.compile(r"\[\.\.\. (bytes )?(\d+-\d+)(?: ([^\]\n]*))?\]")


def sample(name):
    return (FIXTURES / "samples" / name).read_bytes().decode()


def request(text, **known):
    return Request(Source(text), **known)


def gaps(engine, result):
    """The text behind each marker, with the marker's reason."""
    return [
        (engine.retrieve(result.token, **{"bytes" if in_bytes else "lines": bounds}).text, reason)
        for in_bytes, bounds, reason in GAP.findall(result.body)
    ]


def content(result):
    """A view's lines, less what depends on where things are in the stored text."""
    return GAP.sub(lambda gap: f"[{gap[3]}]", result.body).split("\n")[1:]
