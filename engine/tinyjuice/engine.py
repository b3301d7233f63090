"""The engine's front door: decide whether text may be compacted, run the pipeline, and retrieve originals."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, get_args

from tinyjuice import limits
from tinyjuice.compressors.transforms import ProseModel, Request
from tinyjuice.errors import InputError, StoreError
from tinyjuice.pipeline import Pipeline
from tinyjuice.retrieval.lookup import retrieve
from tinyjuice.retrieval.paging import Page
from tinyjuice.shell.catalogue import Catalogue
from tinyjuice.shell.policy import Decision, ShellPolicy, decide
from tinyjuice.shell.tool_calls import hints_from, implied_argv, is_exact_tool
from tinyjuice.store import Store
from tinyjuice.text.source import Source, count_bytes, well_formed
from tinyjuice.views.markers import whole_view_token
from tinyjuice.views.result import SHORT_BYTES, Result, Step, unchanged

if TYPE_CHECKING:
    from tinyjuice.code.definitions import Parser

Profile = Literal["full", "light", "off"]

_STDERR_LINE = "[stderr]\n"


class Engine:
    """Compacts text into views whose originals are in `store`. Safe to share between threads."""

    def __init__(
        self,
        store: Store | None = None,
        *,
        shell_policy: ShellPolicy = "allow-safe-inventory",
        user_rules: tuple[str, ...] = (),
        project_rules: tuple[str, ...] = (),
        tool_profiles: Mapping[str, Profile] | None = None,
        view_tokens: int = limits.VIEW_TOKENS,
        wide_view_tokens: int = limits.WIDE_VIEW_TOKENS,
        ignore_whitespace: bool = False,
        prose_model: ProseModel | None = None,
        parser: "Parser | None" = None,
    ) -> None:
        """Rules are TOML documents.

        With no store, only lossless reformats run. With no parser, grammars run in this process.
        """
        if shell_policy not in get_args(ShellPolicy):
            raise InputError(f"shell_policy must be one of {', '.join(get_args(ShellPolicy))}.")
        self._store = store
        self._shell_policy: ShellPolicy = shell_policy
        self._catalogue = Catalogue(user_rules, project_rules)
        self._tool_profiles = {tool: _checked(profile) for tool, profile in (tool_profiles or {}).items()}
        self._view_tokens = limits.checked_budget(view_tokens)
        self._wide_view_tokens = limits.checked_budget(wide_view_tokens)
        self._ignore_whitespace = ignore_whitespace
        self._prose_model = prose_model
        self._parser = parser

    def compact(
        self,
        text: str,
        *,
        command: str = "",
        exit_code: int | None = None,
        query: str = "",
        max_tokens: int | None = None,
        stderr: str = "",
        tool: str = "",
        arguments: Mapping[str, Any] | None = None,
        profile: Profile = "full",
    ) -> Result:
        """A view of `text`, or `text` itself with the reason in the report. `stderr` follows it under "[stderr]"."""
        profile = self._tool_profiles.get(tool, _checked(profile))
        if max_tokens is not None:
            limits.checked_budget(max_tokens)
        text, stderr_start = _with_stderr(well_formed(text), well_formed(stderr))
        if count_bytes(text) > limits.MAX_TEXT_BYTES:
            raise InputError(f"The text is over {limits.MAX_TEXT_BYTES >> 20} MiB. Compact a part of it.")
        hints = hints_from(arguments or {})
        command = well_formed(command or hints.command)
        decision = self._decide(text, command, tool, profile)
        if not decision.compact:
            return unchanged(text, "exact", Step("policy", False, decision.reason))

        passed = exit_code == 0 and not decision.piped  # a pipeline's exit code is its last command's
        argv = decision.argv if command else implied_argv(tool)
        request = Request(
            Source(text),
            query=well_formed(query or hints.query),
            command=command,
            argv=argv,
            rule=self._catalogue.match(argv, passed=passed) if argv else None,
            exit_code=exit_code,
            stderr_start=stderr_start,
            tool=tool,
            arguments=arguments or {},
            path=hints.path,
            ignore_whitespace=self._ignore_whitespace,
            prose_model=self._prose_model,
            parser=self._parser,
        )
        return Pipeline(self._store, request).run(
            max_tokens or self._view_tokens,
            max_tokens or self._wide_view_tokens,
            lossless=profile == "light" or self._store is None,
        )

    def retrieve(
        self,
        token: str,
        *,
        lines: str = "",
        bytes: str = "",
        pattern: str = "",
        query: str = "",
        max_tokens: int | None = None,
    ) -> Page:
        """The original behind `token`, or the part named by at most one of `lines`, `bytes`, `pattern` and `query`.

        With `max_tokens`, a longer result is cut to a page whose note names the next call.
        """
        if self._store is None:
            raise StoreError("This engine has no store to retrieve from.")
        return retrieve(
            self._store, token, lines=lines, byte_ranges=bytes, pattern=pattern, query=query, max_tokens=max_tokens
        )

    def _decide(self, text: str, command: str, tool: str, profile: Profile) -> Decision:
        if profile == "off":
            return Decision(False, "profile off")
        if is_exact_tool(tool):
            return Decision(False, "an exact read")
        if count_bytes(text) < SHORT_BYTES:
            return Decision(False, "short output")
        if self._is_view(text):
            return Decision(False, "already a view")
        return decide(command, self._shell_policy) if command else Decision(True)

    def _is_view(self, text: str) -> bool:
        token = whole_view_token(text)
        try:
            return token is not None and self._store is not None and token in self._store
        except StoreError:
            return False


def _checked(profile: Profile) -> Profile:
    if profile not in get_args(Profile):
        raise InputError('profile must be "full", "light" or "off". A host resolves "auto" before it calls the engine.')
    return profile


def _with_stderr(stdout: str, stderr: str) -> tuple[str, int | None]:
    if not stderr:
        return stdout, None
    if stdout and not stdout.endswith("\n"):
        stdout += "\n"
    return stdout + _STDERR_LINE + stderr, len(stdout)
