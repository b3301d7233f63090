"""What a delegated run came to: its final answer, and the findings, evidence and open questions around it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tinyjuice.conversation import notes
from tinyjuice.conversation.calls import action_of, clip, describe, outcome_of, quote, safe
from tinyjuice.conversation.evidence import Location, Sightings, Step, citations, quoted_code
from tinyjuice.conversation.messages import Message
from tinyjuice.conversation.pairing import exchanges
from tinyjuice.conversation.transcripts import Transcript
from tinyjuice.text import json_text
from tinyjuice.text.wording import counted, join_lines

_ANSWER_TOOL = re.compile(r"submit|finish|final_?answer|attempt_completion|structured_?output", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`*])|\n")
_DOUBT = re.compile(  # a question, "I could not confirm", "remains open"
    r"\?$|\b(?:(?:could|did|have|was|were)(?: not|n't)(?: been)?(?: able to)? "
    r"(?:check|confirm|verif|test|run|find|reproduc|determin|look)"
    r"|not sure|unsure|unclear|unverified|unconfirmed|untested|remains? (?:open|unknown)|unable to)",
    re.IGNORECASE,
)
_SIGN_OFF_CHARS = 160  # a last message this short, after a much longer one, is a sign-off and not the answer
_SENTENCE_CHARS = 300
_EVIDENCE_CHARS = 200
_TASK_CHARS = 240
_MOST_CITATIONS = 60
_TOOLS_NAMED = 4


@dataclass(frozen=True, slots=True)
class Findings:
    """All of its text is masked."""

    task: str
    answer: str
    answer_line: int | None
    unfinished: str
    """Why there is no final answer, in which case `answer` is the last thing said."""
    findings: list[str]
    evidence: list[str]
    changed: list[str]
    questions: list[str]
    omitted: str


def gather(transcript: Transcript) -> Findings:
    messages = transcript.messages
    steps = list(_steps(transcript))
    spoken = {index: safe(words) for index, message in enumerate(messages) if (words := _words(message))}
    final, finished = _final_answer(messages, spoken)
    answer = "\n\n".join(spoken[index] for index in final)
    earlier = [sentence for index, words in spoken.items() if index not in final for sentence in _sentences(words)]
    sightings = Sightings(step for step in steps if not step.outcome.failed)
    findings, evidence = _cited(answer, earlier, sightings)
    doubts = [sentence for sentence in _sentences(answer) + earlier[::-1] if _DOUBT.search(sentence)]
    asks = (notes.said(message) for message in reversed(messages) if notes.is_ask(message))
    return Findings(
        task=quote(next(asks, ""), _TASK_CHARS),
        answer=answer,
        answer_line=transcript.lines[final[0]] if final else None,
        unfinished=quote(transcript.stopped) or ("" if finished else "the transcript ends before one"),
        findings=findings,
        evidence=evidence + _verdicts(steps),
        changed=list(dict.fromkeys(map(quote, sightings.edits))),
        questions=[quote(doubt, _SENTENCE_CHARS) for doubt in dict.fromkeys(doubts)],
        omitted=_omitted(transcript, steps, len(spoken) - len(final)),
    )


def _steps(transcript: Transcript) -> Iterator[Step]:
    for exchange in exchanges(transcript.messages):
        if exchange.result:
            action = action_of(exchange.call)
            yield Step(action, outcome_of(action, exchange.result), transcript.lines[max(exchange.results)[0]])


def _words(message: Message) -> str:
    """What the agent said, aloud or through a tool that exists to hand in an answer."""
    words = [notes.said(message)] if message.role == "assistant" else []
    for call in message.calls:
        if _ANSWER_TOOL.fullmatch(call.name):
            values = list((json_text.loads_object(call.arguments) or {"": call.arguments}).values())
            if values:
                words.append(values[0] if len(values) == 1 and isinstance(values[0], str) else call.arguments)
    return join_lines(*words)


def _final_answer(messages: list[Message], spoken: dict[int, str]) -> tuple[list[int], bool]:
    """The messages that make up the answer, and whether the agent stopped there of its own accord."""
    indexes = list(spoken)
    if not indexes:
        return [], False
    final = [indexes.pop()]
    while indexes and all(each.role == "assistant" and not each.calls for each in messages[indexes[-1] : final[0]]):
        final.insert(0, indexes.pop())
    rest = messages[final[-1] :]
    calls = [call for each in rest if each.role == "assistant" for call in each.calls]
    finished = all(_ANSWER_TOOL.fullmatch(call.name) for call in calls)
    length = sum(len(spoken[index]) for index in final)
    is_sign_off = indexes and length < _SIGN_OFF_CHARS < len(spoken[indexes[-1]]) / 2
    if is_sign_off and not any(map(notes.is_ask, messages[indexes[-1] : final[0]])):
        final.insert(0, indexes[-1])
    return final, finished and not any(map(notes.is_ask, rest))


def _sentences(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE_END.split(text) if (sentence := piece.strip().lstrip("-* "))]


def _cited(answer: str, earlier: list[str], sightings: Sightings) -> tuple[list[str], list[str]]:
    """Findings are the agent's sentences that name a line; evidence is that line as a tool printed it."""
    claims: dict[Location, str] = {}
    for sentence in _sentences(answer) + earlier[::-1]:
        for location in citations(sentence):
            claims.setdefault(location, sentence)
    places: dict[str, list[str]] = {}
    shown: list[tuple[str, str]] = []
    for location, sentence in list(claims.items())[:_MOST_CITATIONS]:
        if sighting := sightings.at(location):
            shown.append(sighting)
        claim = "cited in the conclusion" if sentence in answer else quote(sentence, _SENTENCE_CHARS)
        places.setdefault(claim, []).append(f"{location}{'' if sighting else ' (not seen in tool output)'}")
    for code in quoted_code(answer):
        if not any(code in text for _, text in shown) and (sighting := sightings.of(code)):
            shown.append(sighting)
    findings = [
        claim if all(place in claim for place in cited) else f"{', '.join(cited)}: {claim}"
        for claim, cited in places.items()
    ]
    evidence = [f"{label}: {clip(text, _EVIDENCE_CHARS)}" for label, text in shown if text]
    return findings, evidence


def _verdicts(steps: list[Step]) -> list[str]:
    """How each command that ever failed began and ended, and how the last one went: newest first."""
    commands = [step for step in steps if step.action.command and not step.action.searches]
    latest = {step.action.command: step for step in commands}
    failures = {step.action.command: step for step in commands if step.outcome.failed}
    telling = [*failures.values(), *(latest[command] for command in failures), *commands[-1:]]
    lines = {step.line: f"{describe(step.action, step.outcome)} (transcript line {step.line})" for step in telling}
    return [lines[line] for line in sorted(lines, reverse=True)]


def _omitted(transcript: Transcript, steps: list[Step], remarks: int) -> str:
    tools = Counter(quote(call.name, 40) for message in transcript.messages for call in message.calls)
    details = ", ".join(f"{count} {tool}" for tool, count in tools.most_common(_TOOLS_NAMED))
    if failed := sum(step.outcome.failed for step in steps):
        details += f"; {failed} failed"
    parts = [counted(tools.total(), "tool call") + (f" ({details})" if details else "")]
    others = {"earlier remark": remarks, "unreadable line": transcript.unreadable}
    parts += [counted(count, noun) for noun, count in others.items() if count]
    return "omitted: " + ", ".join(parts)
