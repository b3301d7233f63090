"""Follow each sign to the secrets, if any, that it points to."""

from tinyjuice.secrets import credentials, forms, names, private_keys
from tinyjuice.secrets.columns import Tables
from tinyjuice.secrets.signs import KNOWN_KINDS, Secret, Sign, next_sign
from tinyjuice.secrets.unwrapping import Strings, Unwrapped, is_coloured, without_colour, without_escapes

_DEEPEST_STRING = 3  # JSON in a string, in a string, in a string


def find_secrets(
    data: bytes, sign: Sign | None, known_keys_only: bool, depth: int = 0, may_have_colour: bool = True
) -> list[Secret]:
    """From `sign` on. `depth` counts the quoted strings that `data` was taken out of."""
    strings, tables, keys = Strings(data), Tables(data), private_keys.Keys(data)

    def inside(text: Unwrapped, depth: int, may_have_colour: bool) -> list[Secret]:
        first = next_sign(text.data, 0, known_keys_only)
        found = find_secrets(text.data, first, known_keys_only, depth, may_have_colour)
        return [Secret(kind, [text.original(place) for place in places]) for kind, places in found]

    secrets: list[Secret] = []
    while sign:
        kind, start, stop = sign
        if kind in KNOWN_KINDS:
            secrets.append(Secret(kind, [(start, stop)]))
        elif kind == "secret" and not names.may_name_a_secret(data[start:stop]):
            pass  # as with token_count, which spares the slower steps
        elif may_have_colour and is_coloured(data, start):
            # Removing colour costs as much as the pass itself, so it waits for a line that needs it, and starts again.
            return inside(without_colour(data), depth, may_have_colour=False)
        elif depth < _DEEPEST_STRING and (string := strings.around(start, stop)):
            secrets += inside(without_escapes(data, string), depth + 1, may_have_colour=True)
            stop = string[1]
        elif kind == "private-key":
            if lines := keys.lines_beside(start, stop):
                secrets.append(Secret(kind, lines))
        elif kind == "secret":
            if name := names.name_at(data, start, stop):
                places = forms.secret_values(data, name) or tables.secret_cells(name)
                secrets += [Secret(kind, [place]) for place in places]
        elif kind != "colour" and (place := credentials.credential_at(data, kind, start, stop)):
            secrets.append(Secret("authorization" if kind in ("authorization", "bearer") else "password", [place]))
        sign = next_sign(data, stop, known_keys_only)
    return secrets
