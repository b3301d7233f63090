"""The MCP handlers: list the tools, run each call in a thread of its own, and offer the savings resource."""

import asyncio
import base64
import itertools
import json
from collections.abc import Callable
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from tinyjuice.text import join_lines
from tinyjuice_mcp.runtime import Reply, Runtime
from tinyjuice_mcp.runtime.clients import context_key, is_gemini_cli
from tinyjuice_mcp.savings.summary import summarise
from tinyjuice_mcp.server.roots import ClientRoots, client_roots
from tinyjuice_mcp.tools import specs
from tinyjuice_mcp.tools.dispatch import call_tool

Request = ServerRequestContext[Any]

INSTRUCTIONS = (
    "Explore with search_read and file_read to save context: ask for definitions, several in a call, not whole files. "
    "Where your editor demands its own read before an edit, read only the range to edit there."
)
STATS_URI = "tinyjuice://stats"
_STATS = types.Resource(uri=STATS_URI, name="stats", description="Context saved, net", mime_type="application/json")


def build_server(runtime: Runtime, *, trust_client_roots: bool = True) -> Server[Any]:
    handlers = _Handlers(runtime, trust_client_roots)
    return Server(
        "tinyjuice",
        version=version("tinyjuice-mcp"),
        instructions=INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_resource_templates,
        on_read_resource=handlers.read_resource,
    )


async def serve_stdio(runtime: Runtime) -> None:
    server = build_server(runtime)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options(NotificationOptions(tools_changed=True)))


class _Handlers:
    def __init__(self, runtime: Runtime, trust_client_roots: bool) -> None:
        self.runtime, self.trust_client_roots = runtime, trust_client_roots
        self.shell_listed = runtime.settings.allow_shell
        self.problem_told = ""

    async def list_tools(self, request: Request, _: object) -> types.ListToolsResult:
        self.shell_listed = self.runtime.settings.allow_shell
        listed = [*specs.ALWAYS_LISTED, specs.SHELL] if self.shell_listed else [*specs.ALWAYS_LISTED]
        if is_gemini_cli(_client_name(request)):
            listed.append(specs.FETCH_FOR_GEMINI)
        return types.ListToolsResult(tools=[_tool(spec) for spec in listed])

    async def call_tool(
        self, request: Request, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        settings = self.runtime.settings
        asks_roots = self.trust_client_roots and not settings.root and params.name in specs.USING_WORKSPACE
        roots = await client_roots(request, params, self.runtime.caller) if asks_roots else ClientRoots()
        if isinstance(roots, types.InputRequiredResult):
            return roots
        if roots.all_unusable:
            return types.CallToolResult(content=[types.TextContent(text=roots.problem)], is_error=True)
        context = self.runtime.context(client=_client_name(request), client_roots=roots.paths)
        config_problem = self._new_config_problem() if params.name in specs.BY_NAME else ""
        remark = join_lines(f"[{roots.problem}]" if roots.problem else "", config_problem)
        agent = context_key((request.params or {}).get("_meta") or {})
        context = replace(context, progress=_progress(request), agent=agent, remark=remark)
        try:
            reply = await anyio.to_thread.run_sync(
                call_tool, self.runtime, context, params.name, params.arguments or {}, abandon_on_cancel=True
            )
        finally:
            context.cancelled.set()
        if self.shell_listed != settings.allow_shell:
            self.shell_listed = settings.allow_shell
            await request.session.send_tool_list_changed()
        if params.name not in specs.BY_NAME:
            raise MCPError(types.INVALID_PARAMS, reply.text)
        return types.CallToolResult(content=_content(reply), is_error=reply.is_error)

    async def list_resources(self, request: Request, _: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_STATS])

    async def list_resource_templates(self, request: Request, _: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        self, request: Request, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if params.uri != STATS_URI:
            raise MCPError(types.INVALID_PARAMS, f"Unknown resource. The only one is {STATS_URI}.")
        summary = await anyio.to_thread.run_sync(summarise, self.runtime.ledger)
        text = json.dumps(asdict(summary))
        stats = types.TextResourceContents(uri=STATS_URI, mime_type=_STATS.mime_type, text=text)
        return types.ReadResourceResult(contents=[stats])

    def _new_config_problem(self) -> str:
        """Hosts hide stderr, so a bad edit is told once in a result."""
        told, self.problem_told = self.problem_told, self.runtime.config.problem
        return f"[{self.problem_told}]" if self.problem_told not in ("", told) else ""


def _content(reply: Reply) -> list[types.ContentBlock]:
    texts = [reply.text, reply.note] if reply.note else [reply.text]
    blocks: list[types.ContentBlock] = [types.TextContent(text=text) for text in texts]
    for image in reply.images:
        blocks.append(types.ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.media_type))
    return blocks


def _client_name(request: Request) -> str:
    client = request.session.client_params
    return client.client_info.name if client else ""


def _tool(spec: specs.Spec) -> types.Tool:
    annotations = types.ToolAnnotations(read_only_hint=spec.read_only, open_world_hint=spec.open_world)
    return types.Tool(
        name=spec.name,
        description=spec.description,
        input_schema=spec.schema,
        annotations=annotations,
        _meta=specs.ALWAYS_LOADED,
    )


def _progress(request: Request) -> Callable[[str], None]:
    loop, steps = asyncio.get_running_loop(), itertools.count(1)

    def report(message: str) -> None:
        if not loop.is_closed():
            asyncio.run_coroutine_threadsafe(request.session.report_progress(next(steps), None, message), loop)

    return report
