"""Why a page could not be had."""

from tinyjuice import TinyJuiceError


class FetchError(TinyJuiceError):
    """The message names at most the host: a URL's path and query may hold secrets."""
