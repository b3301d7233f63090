"""The hook's settings."""

from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.system.caller import Caller


def hook_runtime(caller: Caller) -> Runtime | None:
    """None with a store in memory: it would end with this process, and every token would be dead."""
    variables = {name: caller.variables.get(f"TINYJUICE_{name.upper()}") for name in ("store", "profile")}
    runtime = Runtime({name: value for name, value in variables.items() if value}, caller)
    return None if runtime.settings.store == "memory" else runtime
