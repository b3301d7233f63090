"""Logs, test output, and any text that no other kind takes."""

from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log import templates
from tinyjuice.compressors.log.quiet import has_passed, plan_head, plan_pass
from tinyjuice.compressors.log.reading import read
from tinyjuice.compressors.log.runs import plan_run
from tinyjuice.compressors.log.service import is_service_log, select_events
from tinyjuice.compressors.transforms import Compressor, Offload, Reformat, Request
from tinyjuice.views.selection import Selection


def _noise(request: Request) -> float:
    log = request.shared(read)
    if has_passed(request, log):
        return 1.0
    return sum(len(log.lines[index]) for index in log.having(sign.ROUTINE)) / max(sum(map(len, log.lines)), 1)


def _select(request: Request) -> Selection:
    log = request.shared(read)
    if has_passed(request, log):
        plan = plan_pass(request, log)
    elif request.rule and request.rule.head_first and not request.exit_code:
        plan = plan_head(request, log)
    elif is_service_log(request, log):
        return select_events(request, log)
    else:
        plan = plan_run(request, log)
    return plan.selection()


COMPRESSOR = Compressor(
    "log",
    lambda _: True,
    Offload("log", _noise, _select),
    Reformat("log-templates", templates.bloat, templates.apply),
)
