"""Run an installed server or hook as its host would, on a made-up log and a store of its own."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import CallToolResult, TextContent

from tinyjuice import TinyJuiceError, parse_footer
from tinyjuice_mcp.installers.hosts import CODEX, GEMINI, Host

_WAIT_SECONDS = 60
_LOG_LINES = [f"2025-01-01 10:{step // 60:02}:{step % 60:02} INFO compiled unit_{step}.c\n" for step in range(1500)]
_LOG = "".join(_LOG_LINES)


def try_server(argv: list[str], variables: dict[str, str]) -> str:
    """Says what worked, or raises TinyJuiceError with what did not. So does `try_hook`."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "stderr").open("w+", errors="replace") as messages:
        log = Path(folder, "build.log")
        log.write_bytes(_LOG.encode())
        arguments = [*argv[1:], "--root", folder, "--store", "memory"]
        server = StdioServerParameters(command=argv[0], args=arguments, env=variables, cwd=log.anchor)
        try:
            return anyio.run(_call_server, Client(stdio_client(server, messages)), log)
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            if isinstance(cause, TinyJuiceError):
                raise cause from None
            messages.seek(0)
            said = _last_line(messages.read()) or str(cause) or type(cause).__name__
            raise TinyJuiceError(f"the server did not answer: {said}") from error


async def _call_server(client: Client, log: Path) -> str:
    started = time.perf_counter()
    with anyio.fail_after(_WAIT_SECONDS):
        async with client:
            tools = (await client.list_tools()).tools
            seconds = time.perf_counter() - started
            view = await client.call_tool("file_read", {"path": str(log), "mode": "stub", "max_tokens": 500})
            if (token := parse_footer(_text(view))) is None:
                raise TinyJuiceError(f"the server did not compact a log: {_last_line(_text(view))}")
            page = await client.call_tool("tokenjuice_retrieve", {"token": token, "lines": "700-701"})
            if _text(page) != "".join(_LOG_LINES[699:701]):
                raise TinyJuiceError(f"a retrieval did not give the original: {_last_line(_text(page))}")
    return f"listed {len(tools)} tools in {seconds:.1f} s, compacted a log and retrieved from it"


def try_hook(host: Host, argv: list[str], variables: dict[str, str]) -> str:
    """Every hook is the same program, so the event that has a certain answer tries them all."""
    with tempfile.TemporaryDirectory() as folder:
        defaults = {"TINYJUICE_STORE": folder, "TINYJUICE_PROFILE": "full", "TINYJUICE_CONFIG": f"{folder}/none.toml"}
        try:
            run = subprocess.run(
                argv,
                input=json.dumps(_event_after_make(host, Path(folder))),
                env=variables | defaults,
                capture_output=True,
                errors="replace",
                timeout=_WAIT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise TinyJuiceError(f"the hook did not run: {error}") from error
    if not run.stdout.startswith("{") or "tokenjuice_retrieve" not in run.stdout:
        raise TinyJuiceError(f"the hook did not compact a log: {_last_line(run.stderr) or f'exit {run.returncode}'}")
    return "ran and compacted a log"


def _event_after_make(host: Host, folder: Path) -> dict[str, object]:
    event: dict[str, object] = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    if host is GEMINI:
        response = {"llmContent": f"Output: {_LOG}Exit Code: 2"}
        return event | {"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_response": response}
    if host is CODEX:
        transcript = folder / "rollout.jsonl"
        transcript.write_text(json.dumps({"payload": {"item": {"id": "call", "exit_code": 0}}}))
        return event | {"turn_id": "", "tool_use_id": "call", "transcript_path": str(transcript), "tool_response": _LOG}
    return event | {"tool_response": {"stdout": _LOG, "stderr": "", "interrupted": False}}


def _text(result: CallToolResult) -> str:
    return next((block.text for block in result.content if isinstance(block, TextContent)), "")


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:300]
