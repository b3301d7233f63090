"""Each tool's name, description and arguments. Kept apart from the tools, so that listing them imports none."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from tinyjuice.limits import SEARCH_FILES, SEARCH_SNIPPETS
from tinyjuice_mcp.runtime.config import Tokens

Show = Literal["snippets", "lines", "definitions", "files"]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class FileRead(Arguments):
    path: str = ""
    paths: list[str] = []
    mode: Literal["full", "stub", "signatures", "public", "symbols"] = "full"
    symbols: list[str] = []
    lines: str = Field("", description="10-40,90-120")
    query: str = ""
    numbered: bool = False
    max_tokens: Tokens | None = None

    @field_validator("paths", mode="before")
    @classmethod
    def _as_list(cls, paths: object) -> object:
        """Models also send one path, or the list as JSON text."""
        if not isinstance(paths, str):
            return paths
        with suppress(ValidationError):
            return TypeAdapter(list[str]).validate_json(paths)
        return [paths]


class SearchRead(Arguments):
    query: str
    path: str = Field("", description="folder or file")
    include: list[str] = Field([], description="globs")
    exclude: list[str] = []
    match: Literal["auto", "literal", "regex", "references"] = "auto"
    show: Show | None = None
    max_files: int = Field(SEARCH_FILES, ge=1)
    max_snippets: int = Field(SEARCH_SNIPPETS, ge=1)
    max_tokens: Tokens | None = None


class WebFetch(Arguments):
    url: str = ""
    urls: list[str] = []
    query: str = ""
    char_limit: int | None = Field(None, description="default 15000")


class Retrieve(Arguments):
    token: str
    lines: str = Field("", description="120-180")
    bytes: str = ""
    pattern: str = ""
    query: str = ""
    max_tokens: Tokens | None = None


class Shell(Arguments):
    command: str
    cwd: str = ""
    timeout: float = Field(120, gt=0, le=3600, description="seconds")
    query: str = Field("", description="what to keep in long output")
    raw: bool = Field(False, description="do not compact")
    max_tokens: Tokens | None = None


@dataclass(frozen=True, slots=True)
class Spec:
    name: str
    module: str
    arguments: type[Arguments]
    description: str
    read_only: bool = True
    open_world: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        """Flat, since some hosts reject anyOf and $ref."""
        full = self.arguments.model_json_schema()
        properties = {name: _flat(schema) for name, schema in full["properties"].items()}
        required = {"required": full["required"]} if "required" in full else {}
        return {"type": "object", "properties": properties, **required, "additionalProperties": False}


def _flat(schema: dict[str, Any]) -> dict[str, Any]:
    merged = {**schema.get("anyOf", [{}])[0], **schema}
    shown = ("type", "enum", "items", "description", "default")
    return {key: merged[key] for key in shown if merged.get(key)}


FILE_READ = Spec(
    "file_read",
    "file_read",
    FileRead,
    "Read exact text, a PDF or an image, or map a folder. Get all that you need in one call, and only that: "
    'paths=["a.py#Class.method,func","b.go:10-40"]. For a file over 100 lines, name its definitions like that, or give '
    "query (names or words): you get the ones that match in full, and an outline of the rest.",
)
SEARCH_READ = Spec(
    "search_read",
    "search_read",
    SearchRead,
    "Find code and read it in one call. Put all that you need in query, as a|Class.b|some.*regex, with "
    "show=definitions: names give their whole definitions and callers, patterns the code around their hits. "
    "Or give plain words, an error text, or a glob. match=regex or literal gives only grep's lines, as for a rename.",
)
WEB_FETCH = Spec(
    "web_fetch",
    "web_fetch",
    WebFetch,
    "Fetch a page, PDF or JSON as Markdown or text. query or a #fragment selects sections of a long one.",
    open_world=True,
)
# Gemini CLI hides any tool with the name of its own web_fetch when that is denied, as in every headless run.
FETCH_FOR_GEMINI = replace(WEB_FETCH, name="fetch_url")
RETRIEVE = Spec(
    "tokenjuice_retrieve",
    "retrieve",
    Retrieve,
    "Get what a [partial ...] view left out, by its token and one of lines, bytes, pattern (regex) or query (words).",
)
SHELL = Spec(
    "shell",
    "shell",
    Shell,
    "Run a shell command. Long output keeps the failures, summary and exit code, with a token for the rest, "
    "so do not pipe it through head or tail.",
    read_only=False,
    open_world=True,
)

ALWAYS_LISTED = (FILE_READ, SEARCH_READ, WEB_FETCH, RETRIEVE)
# Each tool's _meta. Without it, Claude Code shows only names, and the agent must spend a turn to load a tool.
ALWAYS_LOADED = {"anthropic/alwaysLoad": True}
USING_WORKSPACE = (FILE_READ.name, SEARCH_READ.name, SHELL.name)
BY_NAME = {spec.name: spec for spec in (*ALWAYS_LISTED, SHELL, FETCH_FOR_GEMINI)} | {"retrieve_tool_output": RETRIEVE}
