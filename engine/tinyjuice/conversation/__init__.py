"""Compact an agent's whole history, and keep what leaves it retrievable.

A name that is imported as itself is for the host, and is not public.
"""

from tinyjuice.conversation.anthropic_format import detect_format as detect_format
from tinyjuice.conversation.anthropic_format import from_anthropic, to_anthropic
from tinyjuice.conversation.cache import cache_breakpoints, prefix_key
from tinyjuice.conversation.compaction import Compaction, compact
from tinyjuice.conversation.messages import Message
from tinyjuice.conversation.openai_format import from_openai, to_openai
from tinyjuice.conversation.provider import SummaryError, SummaryProvider, SummaryRequest
from tinyjuice.conversation.reports import report
from tinyjuice.conversation.steps import Arguments as Arguments
from tinyjuice.conversation.steps import Output as Output
from tinyjuice.conversation.steps import Reset as Reset
from tinyjuice.conversation.steps import Step as Step
from tinyjuice.conversation.steps import StepReader as StepReader
from tinyjuice.conversation.steps import Words as Words
from tinyjuice.conversation.window import ContextBudget

__all__ = [
    "Compaction",
    "ContextBudget",
    "Message",
    "SummaryError",
    "SummaryProvider",
    "SummaryRequest",
    "cache_breakpoints",
    "compact",
    "from_anthropic",
    "from_openai",
    "prefix_key",
    "report",
    "to_anthropic",
    "to_openai",
]
