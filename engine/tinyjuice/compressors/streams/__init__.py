"""A runner's JSON, as a stream of events or one report, becomes the run that it tells of, which is read as a log."""

from dataclasses import replace
from importlib import import_module
from typing import cast

from tinyjuice.compressors.streams.forms import Runner
from tinyjuice.compressors.streams.passes import without_passes
from tinyjuice.compressors.streams.reports import REPORTERS, write_report
from tinyjuice.compressors.streams.runners import RUNNERS
from tinyjuice.compressors.streams.writing import event_of, write_run
from tinyjuice.compressors.transforms import Compressor, Extraction, Offload, Reformat, Request
from tinyjuice.errors import DeclinedError
from tinyjuice.shell.programs import prints_file_content
from tinyjuice.text.source import well_formed
from tinyjuice.text.terminal import clean_lines, strip_colour
from tinyjuice.views.selection import Selection

_SAMPLE_CHARS = 2**15
_EVENTS_SHARE = 0.5  # of the sample; a log that only quotes some events stays a log
_MAX_REPORT_CHARS = 2**24  # it is parsed whole


def _detect(request: Request) -> bool:
    if request.chain.picked:
        return False  # whoever picks events by their fields wants to see those fields
    has_keys = request.text.find('":', 0, _SAMPLE_CHARS) >= 0
    return has_keys and bool(request.shared(_runner) or request.shared(_report))


def _runner(request: Request) -> Runner | None:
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


def _report(request: Request) -> str:
    sample = request.text[:_SAMPLE_CHARS]
    candidates = [runner for runner in REPORTERS if runner.mark in sample]
    is_read = request.path or any(prints_file_content(part, is_fed=False) for part in request.chain.parts)
    if not candidates or is_read or len(request.text) > _MAX_REPORT_CHARS:
        return ""
    text = "".join(f"{line}\n" for line in clean_lines(request.text))
    return next(filter(None, (write_report(runner, text) for runner in candidates)), "")


def _run(request: Request) -> str:
    runner = request.shared(_runner)
    run = write_run(runner, clean_lines(request.text)) if runner else request.shared(_report)
    if not run:
        raise DeclinedError("the events print nothing")
    return well_formed(strip_colour(run))  # escapes can spell colour codes, and half a surrogate pair


def _kind(module: str) -> Compressor:
    """Imported late, since all text comes by here."""
    return cast(Compressor, import_module(f"tinyjuice.compressors.{module}").COMPRESSOR)


def _as_log(extracted: Request) -> Request:
    """Lines have moved, so where stderr began says nothing of the run's text."""
    return replace(extracted, stderr_start=None)


def _select(extracted: Request) -> Selection:
    selection = _kind("log").offload.select(extracted.shared(_as_log))
    return selection if extracted.query else without_passes(selection)


def _as_json(request: Request) -> Reformat:
    """For a caller who may lose nothing, and so gets no extraction."""
    json = _kind("json")
    if not json.reformat or not json.detect(request):
        raise DeclinedError("not all of it is JSON")
    return json.reformat


COMPRESSOR = Compressor(
    "streams",
    _detect,
    Offload("log", lambda extracted: _kind("log").offload.bloat(extracted.shared(_as_log)), _select),
    Reformat(
        "json-table", lambda request: _as_json(request).bloat(request), lambda request: _as_json(request).apply(request)
    ),
    Extraction("events", lambda request: request.shared(_run)),
    worth=lambda request: _kind("log").worth(_as_log(request.with_text(request.shared(_run)))),
)
