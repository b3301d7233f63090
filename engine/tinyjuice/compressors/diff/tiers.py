"""The order in which a diff's parts get the budget."""

(
    NAMES,
    ASKED,
    NEW_LOGIC,
    OLD_LOGIC,  # what a file removes, past its first few lines
    LOGIC_CONTEXT,
    SUPPORT,  # tests, examples and documents
    REMARKS,  # comments, docstrings and imports
    CHANGE_CONTEXT,
    MESSAGES,
    CONTEXT,
    SKIPPED,
) = range(1, 12)
