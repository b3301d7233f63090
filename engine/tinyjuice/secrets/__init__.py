"""Replace secrets with [REDACTED:kind] before text is hashed or stored. Line numbers never change.

A wrong mask destroys evidence for good, since the retrieval is masked too. So `signs` finds where to look, `names`
weighs what a name says, `forms` and `columns` find its value, and `values` tells a secret from code or a placeholder.
"""

from dataclasses import dataclass

from tinyjuice.secrets.signs import Secret, next_sign

__all__ = ["Masked", "mask", "mask_known_keys", "masking_note"]

_MOST_PASSES = 4  # keeps the time linear; the second hardly ever finds anything


@dataclass(frozen=True, slots=True)
class Masked:
    text: str
    count: int


def mask(text: str, *, known_keys_only: bool = False) -> Masked:
    data = text.encode()
    total = 0
    # A mask changes how the text beside it reads, and masked text must not change when it is masked again.
    for _ in range(_MOST_PASSES):
        if not (first := next_sign(data, 0, known_keys_only)):
            break
        # Most text has no sign, and a hook's short life should not go on compiling patterns for it.
        from tinyjuice.secrets.scan import find_secrets

        if not (secrets := find_secrets(data, first, known_keys_only)):
            break
        data, count = _replaced(data, secrets)
        total += count
    return Masked(data.decode() if total else text, total)


def mask_known_keys(text: str) -> Masked:
    """For published text, where a password is an example and only a key's own shape shows that it is real."""
    return mask(text, known_keys_only=True)


def masking_note(shown: str) -> str:
    return "[secrets are masked here; re-read the source before editing]" if "[REDACTED:" in shown else ""


def _replaced(data: bytes, secrets: list[Secret]) -> tuple[bytes, int]:
    """The masked text and a count of its masks. Places that overlap become one, of the kind that starts first."""
    places = sorted((*place, number, kind) for number, (kind, places) in enumerate(secrets) for place in places)
    pieces: list[bytes] = []
    counted = set()
    copied = 0
    for start, stop, number, kind in places:
        if start >= copied:
            pieces += data[copied:start], f"[REDACTED:{kind}]".encode()
            counted.add(number)
        copied = max(copied, stop)
    return b"".join([*pieces, data[copied:]]), len(counted)
