"""The engine's front door: decide whether text may be compacted, run the pipeline, and retrieve originals."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, get_args

from tinyjuice import limits
from tinyjuice.call import Call, Profile, checked_call, checked_profile
from tinyjuice.compressors.transforms import ProseModel, Request
from tinyjuice.errors import InputError, StoreError
from tinyjuice.pipeline import Pipeline
from tinyjuice.repeats import Memory
from tinyjuice.retrieval.lookup import retrieve
from tinyjuice.retrieval.paging import Page
from tinyjuice.shell.catalogue import Catalogue
from tinyjuice.shell.policy import Decision, ShellPolicy, decide
from tinyjuice.shell.tool_calls import implied_argv, is_exact_tool, is_subagent_report
from tinyjuice.store import Store
from tinyjuice.text.source import Source, count_bytes
from tinyjuice.views.markers import whole_view_token
from tinyjuice.views.result import SHORT_BYTES, Result, Step, unchanged

if TYPE_CHECKING:
    from tinyjuice.code.definitions import Parser

__all__ = ["Engine", "Profile"]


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
        self._tool_profiles = {tool: checked_profile(profile) for tool, profile in (tool_profiles or {}).items()}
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
        call = checked_call(text, command, exit_code, query, max_tokens, stderr, tool, arguments, profile)
        return self._compact(call, self._decide(call))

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

    def _compact(self, call: Call, decision: Decision, memory: Memory | None = None) -> Result:
        if not decision.compact:
            return unchanged(call.text, "exact", Step("policy", False, decision.reason))
        parts = decision.parts if call.command else [implied_argv(call.tool)]
        request = Request(
            Source(call.text),
            is_sized_by_content=call.max_tokens is None,
            query=call.query,
            command=call.command,
            argv=parts[0] if len(parts) == 1 else (),
            chain=decision,
            rule=self._catalogue.match_chain(parts, passed=call.exit_code == 0 and not decision.piped),
            exit_code=call.exit_code,
            stderr_start=call.stderr_start,
            tool=call.tool,
            arguments=call.arguments,
            path=call.path,
            call_name=call.name,
            ignore_whitespace=self._ignore_whitespace,
            prose_model=self._prose_model,
            parser=self._parser,
        )
        return Pipeline(self._store, request, memory).run(
            call.max_tokens or self._view_tokens,
            call.max_tokens or self._wide_view_tokens,
            lossless=decision.lossless or not self._may_omit(call),
        )

    def _profile(self, call: Call) -> Profile:
        return self._tool_profiles.get(call.tool, call.profile)

    def _may_omit(self, call: Call) -> bool:
        return self._profile(call) == "full" and self._store is not None

    def _decide(self, call: Call) -> Decision:
        if self._profile(call) == "off":
            return Decision(False, "profile off")
        if is_exact_tool(call.tool):
            return Decision(False, "an exact read")
        if count_bytes(call.text) < SHORT_BYTES:
            return Decision(False, "short output")
        if self._is_view(call.text):
            return Decision(False, "already a view")
        if call.max_tokens is None and is_subagent_report(call.tool, call.text):
            return Decision(False, "a subagent's report")
        return decide(call.command, self._shell_policy) if call.command else Decision(True)

    def _is_view(self, text: str) -> bool:
        token = whole_view_token(text)
        try:
            return token is not None and self._store is not None and token in self._store
        except StoreError:
            return False
