"""Small turns of phrase that labels and notes share."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 file", "2 files" and "3 matches". Give `plural` for a noun that takes neither "s" nor "es"."""
    if count == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("ch") else "s"
    return f"{count} {plural or noun + ending}"


def join_lines(*lines: str) -> str:
    """One under another, without those that are empty."""
    return "\n".join(filter(None, lines))
