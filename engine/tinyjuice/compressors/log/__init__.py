"""Logs, test output, and any text that no other kind takes."""

from tinyjuice.compressors.log.events import is_service_log, select_events
from tinyjuice.compressors.log.plan import asked_for
from tinyjuice.compressors.log.reading import read
from tinyjuice.compressors.log.runs import plan_run
from tinyjuice.selection import Selection
from tinyjuice.transforms import Compressor, Offload, Request, no_bloat


def _select(request: Request) -> Selection:
    log = request.shared(read)
    if is_service_log(log):
        return select_events(request, log)
    plan = plan_run(request, log)
    plan.ask(asked_for(request, log))
    return plan.selection()


COMPRESSOR = Compressor("log", lambda _: True, Offload("log", no_bloat, _select))
