"""A runner's stream of JSON events becomes the run that it tells of, which is then read as any other log."""

from dataclasses import replace

from tinyjuice.compressors.streams.forms import Runner
from tinyjuice.compressors.streams.runners import RUNNERS
from tinyjuice.compressors.streams.writing import event_of, write_run
from tinyjuice.compressors.transforms import Compressor, Extraction, Offload, Request, parses
from tinyjuice.errors import DeclinedError
from tinyjuice.text.source import well_formed
from tinyjuice.text.terminal import clean_lines, strip_colour

_SAMPLE_CHARS = 2**15
_EVENTS_SHARE = 0.5  # of the sample; a log that only quotes some events stays a log


def _runner(request: Request) -> Runner | None:
    if request.chain.picked:
        return None  # whoever picks events by their fields wants to see those fields
    sample = request.text[:_SAMPLE_CHARS]
    candidates = [runner for runner in RUNNERS if runner.mark in sample]
    if not candidates:
        return None
    last_line_end = request.text.find("\n", _SAMPLE_CHARS)
    lines = clean_lines(request.text[:last_line_end] if last_line_end > 0 else request.text)
    if len(lines) < 2:
        return None
    events = [(len(line), event) for line in lines if (event := event_of(line)) is not None]
    for runner in candidates:
        known = [(size, form) for size, event in events if (form := runner.form_of(event))]
        is_most = sum(size for size, _ in known) > sum(map(len, lines)) * _EVENTS_SHARE
        if is_most and not all(form.is_silent for _, form in known):
            return runner
    return None


def _run(request: Request) -> str:
    run = write_run(request.parsed(_runner), clean_lines(request.text))
    if not run:
        raise DeclinedError("the events print nothing")
    return well_formed(strip_colour(run))  # escapes can spell colour codes, and half a surrogate pair


def _log() -> Compressor:
    from tinyjuice.compressors import log  # imported late, since all text comes by here

    return log.COMPRESSOR


def _as_log(extracted: Request) -> Request:
    """Lines have moved, so where stderr began says nothing of the run's text."""
    return replace(extracted, stderr_start=None)


COMPRESSOR = Compressor(
    "streams",
    parses(_runner),
    Offload(
        "log",
        lambda extracted: _log().offload.bloat(extracted.shared(_as_log)),
        lambda extracted: _log().offload.select(extracted.shared(_as_log)),
    ),
    extraction=Extraction("events", lambda request: request.shared(_run)),
    worth=lambda request: _log().worth(_as_log(request.with_text(request.shared(_run)))),
)
