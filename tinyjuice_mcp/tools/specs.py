"""Each tool's name, description and arguments. Kept apart from the tools, so that listing them imports none."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from tinyjuice_mcp.runtime.config import Tokens


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class FileRead(Arguments):
    path: str = Field("", description="file, file:10-40 or file#Class.method")
    paths: list[str] = Field([], description="several")
    mode: Literal["full", "stub", "signatures", "public", "symbols"] = "full"
    symbols: list[str] = Field([], description="name, Class.method, heading or key")
    lines: str = Field("", description='e.g. "10-40,90-120"')
    query: str = Field("", description="show what matches")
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
    query: str = Field(description="identifier, error text or plain question")
    path: str = Field("", description="folder or file to search")
    include: list[str] = Field([], description="globs")
    exclude: list[str] = Field([], description="globs")
    match: Literal["auto", "literal", "regex"] = "auto"
    max_files: int = Field(8, ge=1)
    max_snippets: int = Field(3, ge=1, description="per file")
    max_tokens: Tokens | None = None


class WebFetch(Arguments):
    url: str = ""
    urls: list[str] = Field([], description="several pages under one limit")
    query: str = Field("", description="show a long page's best sections")
    char_limit: int | None = Field(None, description="default 15000")


class Retrieve(Arguments):
    token: str
    lines: str = Field("", description='e.g. "120-180"')
    bytes: str = Field("", description='e.g. "1-4000"')
    pattern: str = Field("", description="regex; gives numbered matches")
    query: str = Field("", description="words; gives the best passages")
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
    "Read a file, or map a folder. With no mode: the exact text, paged. To learn what a file over about 100 lines "
    "holds, read mode=stub first (imports, types, signatures, doc lines; for logs, data and diffs, what matters), "
    "then fetch bodies with symbols or lines. signatures: declarations only. public: the exported API. "
    "Read exact text before you edit.",
)
SEARCH_READ = Spec(
    "search_read",
    "search_read",
    SearchRead,
    "Find code in one call instead of glob, grep and read: ranked files, definitions first, with numbered snippets. "
    "match=literal or regex counts every use, as for a rename.",
)
WEB_FETCH = Spec(
    "web_fetch",
    "web_fetch",
    WebFetch,
    "Fetch a page, PDF or JSON as Markdown or text. A long one comes in part, with a token for the rest. "
    "A #fragment selects its section.",
    open_world=True,
)
RETRIEVE = Spec(
    "tokenjuice_retrieve",
    "retrieve",
    Retrieve,
    "Get the exact text that a [partial ...] view left out. Give its token and at most one of lines, bytes, "
    "pattern or query. A [... A-B] marker names the lines it stands for.",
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
USING_WORKSPACE = (FILE_READ.name, SEARCH_READ.name, SHELL.name)
BY_NAME = {spec.name: spec for spec in (*ALWAYS_LISTED, SHELL)} | {"retrieve_tool_output": RETRIEVE}
