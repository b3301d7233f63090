"""The one exception tree. Messages are written for the agent or person who must act on them."""


class TinyJuiceError(Exception):
    """Base of every error that TinyJuice raises on purpose."""


class InputError(TinyJuiceError, ValueError):
    """An argument or input that cannot be used as given."""


class StoreError(TinyJuiceError):
    """The store cannot be read or written."""


class TokenError(TinyJuiceError):
    """A retrieval token that is malformed, unknown or expired."""

    @classmethod
    def malformed(cls) -> "TokenError":
        return cls("Malformed token: a token is the 16 hex digits on the first and last line of a partial view.")

    @classmethod
    def unknown(cls, token: str) -> "TokenError":
        return cls(f"Unknown token {token}: check it against the view, or repeat the call that produced it.")

    @classmethod
    def expired(cls, token: str) -> "TokenError":
        return cls(f"Token {token} has expired and its text was removed. Repeat the call that produced it.")


class DeclinedError(TinyJuiceError):
    """A transform has nothing useful to offer. The message goes in the report, so it holds no content."""
