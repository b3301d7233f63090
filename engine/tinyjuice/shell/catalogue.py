"""The rule catalogue, in layers."""

from tinyjuice.shell.rule import Rule


class Catalogue:
    def __init__(self, user: tuple[str, ...] = (), project: tuple[str, ...] = ()) -> None:
        """`user` and `project` are TOML documents laid over the built-in rules."""

    def match(self, argv: tuple[str, ...]) -> Rule | None:
        return None
