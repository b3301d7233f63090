"""Follow each sign to the secrets, if any, that it points to."""

from collections.abc import Iterator

from tinyjuice.secrets import credentials, forms, names, private_keys
from tinyjuice.secrets.columns import Tables
from tinyjuice.secrets.signs import KNOWN_KINDS, Secret, Sign, next_sign
from tinyjuice.secrets.unwrapping import Strings, Unwrapped, is_coloured, without_colour, without_escapes

_DEEPEST_STRING = 3  # JSON in a string, in a string, in a string


def find_secrets(data: bytes, first: Sign, known_keys_only: bool) -> list[Secret]:
    return _Scan(data, known_keys_only, depth=0, may_have_colour=True).run(first)


class _Scan:
    def __init__(self, data: bytes, known_keys_only: bool, depth: int, may_have_colour: bool) -> None:
        self.data, self.known_keys_only, self.depth = data, known_keys_only, depth
        self.may_have_colour = may_have_colour
        self.strings, self.tables, self.keys = Strings(data), Tables(data), private_keys.Keys(data)

    def run(self, sign: Sign | None) -> list[Secret]:
        secrets: list[Secret] = []
        while sign:
            kind, start, position = sign
            if kind in KNOWN_KINDS:
                secrets.append(Secret(kind, [(start, position)]))
            elif kind == "secret" and not names.may_name_a_secret(self.data[start:position]):
                pass  # as with token_count, which spares the slower steps
            elif self.may_have_colour and is_coloured(self.data, start):
                # Removing colour costs as much as the pass itself, so it waits for a line that needs it.
                return self._inside(without_colour(self.data), self.depth, may_have_colour=False)
            elif self.depth < _DEEPEST_STRING and (string := self.strings.around(start, position)):
                secrets += self._inside(without_escapes(self.data, string), self.depth + 1, may_have_colour=True)
                position = string[1]
            else:
                secrets += self._secrets_at(kind, start, position)
            sign = next_sign(self.data, position, self.known_keys_only)
        return secrets

    def _inside(self, text: Unwrapped, depth: int, may_have_colour: bool) -> list[Secret]:
        first = next_sign(text.data, 0, self.known_keys_only)
        found = _Scan(text.data, self.known_keys_only, depth, may_have_colour).run(first)
        return [Secret(kind, [text.original(place) for place in places]) for kind, places in found]

    def _secrets_at(self, kind: str, start: int, stop: int) -> Iterator[Secret]:
        if kind == "private-key":
            if lines := self.keys.lines_beside(start, stop):
                yield Secret(kind, lines)
        elif kind == "secret":
            if name := names.name_at(self.data, start, stop):
                for place in forms.secret_values(self.data, name) or self.tables.secret_cells(name):
                    yield Secret(kind, [place])
        elif kind == "argument":
            if password := credentials.password_argument(self.data, start):
                yield Secret("password", [password])
        elif kind == "before-host":
            if password := credentials.password_before_host(self.data, start):
                yield Secret("password", [password])
        elif kind != "colour" and (credential := credentials.credential_after(self.data, kind, start, stop)):
            yield Secret(kind, [credential])
