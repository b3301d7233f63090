"""The hook's settings."""

import os

from tinyjuice_mcp.runtime import Runtime

CLIENT = "claude-code"


def hook_runtime() -> Runtime | None:
    """None with a store in memory: it would end with this process, and every token would be dead."""
    variables = {name: os.environ.get(f"TINYJUICE_{name.upper()}") for name in ("store", "profile")}
    runtime = Runtime({name: value for name, value in variables.items() if value})
    return None if runtime.settings.store == "memory" else runtime
