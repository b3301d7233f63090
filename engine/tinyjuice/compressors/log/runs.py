"""Plan the view of a command's output: a run that failed, a known runner that passed, or anything else."""

from tinyjuice.compressors.log import scoring
from tinyjuice.compressors.log import signs as sign
from tinyjuice.compressors.log.failures import find_failures
from tinyjuice.compressors.log.plan import NAMED, VERDICT, Plan
from tinyjuice.compressors.log.reading import Log, Step
from tinyjuice.transforms import Request

VERDICT_SHARE = 0.15
NAMES_SHARE = 0.5
ALL_SHARE = 0.85
ECHO = 0.3
SEEDS = 10
EDGE = 12


def plan_run(request: Request, log: Log) -> Plan:
    steps = log.failed_steps or [Step(0, len(log.lines) - 1)]
    seeds = scoring.seeds(log, steps, request.max_tokens // SEEDS)
    scores = scoring.spread(log, seeds, scoring.FLOOR)
    for step in steps[-8:]:
        scoring.add_edge(log, scores, range(step.last, step.first - 1, -1), scoring.END, request.max_tokens // EDGE)
        scoring.add_edge(log, scores, range(step.first, step.last), scoring.HEAD, 10)
    inside = [
        i
        for i in log.having(sign.FAILED | sign.ERROR | sign.DIAGNOSTIC)
        if any(s.first <= i <= s.last for s in steps[-8:])
    ]
    failures, echoes = find_failures(log, inside)
    for index in echoes:
        if index in scores:
            scores[index] *= ECHO
    plan = Plan(request, log, scoring.discounted(log, scores, scoring.FLOOR))
    summaries = [i for i in log.having(sign.SUMMARY) if any(s.first <= i <= s.last for s in steps[-8:])]
    summaries.sort(key=lambda i: (not log.signs[i] & sign.FAILURE, -i))
    ends = [[s.first, s.last] for s in steps[:3]] if log.failed_steps else [[log.last_said(len(log.lines))]]
    plan.promote([*ends, log.having(sign.JOB)[:1], *([i] for i in summaries[:5])], VERDICT, VERDICT_SHARE)
    failures.sort(key=lambda f: -max(plan.scores.get(i, 0) for i in (f.heading, *f.facts)))
    whole = [(f.heading, *f.facts) for f in failures]
    if plan.price(whole) <= request.max_tokens * ALL_SHARE:
        plan.promote(whole, NAMED, 1)
    else:
        examples = {f.message: f for f in reversed(failures)}
        firsts = [(f.heading, *f.facts) for f in failures if examples[f.message] is f]
        rest = sorted((f.listed,) for f in failures if examples[f.message] is not f)
        plan.promote(
            [*firsts, *rest],
            NAMED,
            1 if plan.price([*firsts, *rest]) <= request.max_tokens * ALL_SHARE else NAMES_SHARE,
        )
    return plan
