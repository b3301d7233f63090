"""Hand Gemini CLI a view: write it in the session's own temporary folder, and ask for read_file as a tail call.

That call is judged by the user's policy like any other. If it were refused, a success would read as a failure, so
every doubt here counts as a refusal.
"""

import hashlib
import os
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tinyjuice_mcp.hook.transcripts import Json, Transcript
from tinyjuice_mcp.system import jsonc
from tinyjuice_mcp.system.caller import Caller

_PREFIX = "tinyjuice-"
_MOST_LINES = _MOST_LINE_CHARS = 2000  # read_file cuts what is over either
_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/GeminiCli", "win32": "C:/ProgramData/gemini-cli"}
_OTHER_SYSTEM_FOLDER = "/etc/gemini-cli"
_NAMES_OF_READ = {"read_file", "ReadFileTool", "*"}


@dataclass(frozen=True, slots=True)
class Handover:
    folder: Path
    stem: str
    """Begins the name of each view for one step of the agent."""

    @classmethod
    def offered(cls, event: Json, transcript: Transcript, step: str, caller: Caller) -> "Handover | None":
        """None if read_file might be refused."""
        folder, stem = _views_folder(event, transcript), _PREFIX + _digest(step)
        with suppress(OSError, ValueError, TypeError, AttributeError):  # settings that cannot be read may refuse it
            # A view is removed once it is read, so one that is left from an earlier step was not.
            is_clear = folder and all(path.name.startswith(stem) for path in folder.glob(f"{_PREFIX}*"))
            if folder and is_clear and _has_read(event, transcript) and not _may_refuse_reads(event, caller):
                return cls(folder, stem)
        return None

    def request_for(self, view: str) -> Json | None:
        """None for a view that cannot be handed over whole."""
        lines = view.split("\n")
        if len(lines) > _MOST_LINES or max(map(len, lines)) > _MOST_LINE_CHARS or "\0" in view:
            return None
        path = self.folder / f"{self.stem}-{os.urandom(4).hex()}.txt"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            path.write_bytes(view.encode(errors="replace"))
        except OSError:
            return None
        return {"name": "read_file", "args": {"file_path": str(path)}}


def remove_handed_view(event: Json, transcript: Transcript) -> None:
    path = Path(event["tool_input"]["file_path"])
    is_ours = path.parent == _views_folder(event, transcript) and path.name.startswith(_PREFIX)
    if is_ours and not event["tool_response"].get("error"):
        path.unlink(missing_ok=True)


def _views_folder(event: Json, transcript: Transcript) -> Path | None:
    """Where Gemini CLI keeps the session's long outputs, which it may read and later deletes."""
    session = str(event.get("session_id"))
    if not transcript.path or transcript.path.parent.name != "chats" or not session.replace("-", "").isalnum():
        return None
    return transcript.path.parent.parent / "tool-outputs" / f"session-{session}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def _has_read(event: Json, transcript: Transcript) -> bool:
    """Rules on the command line are in no file. Only a read that went well shows that they leave the tool in place."""
    calls = (call for record in transcript.records('"read_file"') for call in record.get("toolCalls", ()))
    is_read = event["tool_name"] == "read_file"
    return is_read or any(call.get("name") == "read_file" and call.get("status") == "success" for call in calls)


def _may_refuse_reads(event: Json, caller: Caller) -> bool:
    system = Path(_SYSTEM_FOLDERS.get(sys.platform, _OTHER_SYSTEM_FOLDER))
    project = caller.locate(str(event.get("cwd") or ""))
    folders = [system, caller.folder_in("GEMINI_CLI_HOME", "~") / ".gemini", project / ".gemini"]
    files = [system / "system-defaults.json", *(folder / "settings.json" for folder in folders)]
    for name in ("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"):
        files += [caller.locate(path)] if (path := caller.variables.get(name)) else []
    if any(_limits_reads(jsonc.load(path.read_text("utf-8-sig"))) for path in files if path.exists()):
        return True
    return any(_is_against_reads(rule) for folder in folders for rule in _policy_rules(folder))


def _limits_reads(settings: Json) -> bool:
    tools = settings.get("tools", {})
    return bool(
        _NAMES_OF_READ & {*tools.get("exclude", ()), *tools.get("confirmationRequired", ())}
        or ("core" in tools and not _NAMES_OF_READ & {*tools["core"]})
        or settings.get("policyPaths")
        or settings.get("adminPolicyPaths")
        or any(_could_match_read(group) for group in settings.get("hooks", {}).get("BeforeTool", ()))
    )


def _could_match_read(group: Json) -> bool:
    """A hook of the user's may keep reads inside the project. Only a plain list of other tools is sure not to."""
    names = str(group.get("matcher") or "*").strip("^$()").split("|")
    return any(not name.isidentifier() or name in "read_file" for name in names)


def _policy_rules(folder: Path) -> Iterator[Any]:
    for path in (*folder.glob("policies/*.toml"), *folder.glob("extensions/*/policies/*.toml")):
        yield from tomllib.loads(path.read_text("utf-8-sig")).get("rule", ())


def _is_against_reads(rule: Json) -> bool:
    if rule.get("decision") == "allow" or rule.keys() & {"mcpName", "commandPrefix", "commandRegex"}:
        return False
    names = rule.get("toolName", "*")
    return bool(_NAMES_OF_READ & {*([names] if isinstance(names, str) else names)})
