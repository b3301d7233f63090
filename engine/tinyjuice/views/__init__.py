"""From a Selection to what an agent is shown: the budget, the markers and the report."""

from tinyjuice.views.budget import Budget
from tinyjuice.views.markers import tokens_of_views
from tinyjuice.views.presenting import Subject, Unstored, present
from tinyjuice.views.result import SHORT_BYTES, unchanged
from tinyjuice.views.selection import Selection, Span

__all__ = [
    "SHORT_BYTES",
    "Budget",
    "Selection",
    "Span",
    "Subject",
    "Unstored",
    "present",
    "tokens_of_views",
    "unchanged",
]
