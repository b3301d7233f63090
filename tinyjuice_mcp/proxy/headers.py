"""The HTTP headers that repeat parts of a message, which stdio has no place for."""

from mcp.shared import inbound
from mcp.types import JSONRPCMessage, JSONRPCNotification, JSONRPCRequest

from tinyjuice_mcp.proxy.relay import VERSION_KEY, members
from tinyjuice_mcp.proxy.tools import Json

# The parameter that Mcp-Name repeats. The SDK's table lacks the methods of the tasks extension.
_NAME_PARAMETERS = {
    **inbound.NAME_BEARING_METHODS,
    **dict.fromkeys(("tasks/get", "tasks/update", "tasks/cancel"), "taskId"),
}


class MessageHeaders:
    def __init__(self) -> None:
        self._version = ""
        self._argument_headers: dict[str, dict[tuple[str, ...], str]] = {}

    def learn(self, method: str, result: Json) -> None:
        if method == "initialize":
            self._version = str(result.get("protocolVersion", ""))
        elif method == "tools/list" and isinstance(result.get("tools"), list):
            for tool in result["tools"]:
                if isinstance(tool, dict):
                    self._argument_headers[str(tool.get("name"))] = inbound.x_mcp_header_map(tool.get("inputSchema"))

    def of(self, message: JSONRPCMessage) -> dict[str, str]:
        method, params = "", {}
        if isinstance(message, JSONRPCRequest | JSONRPCNotification):
            method, params = message.method, message.params or {}
        version = members(params, "_meta").get(VERSION_KEY)
        if not version:
            negotiated = bool(self._version) and method != "initialize"
            return {inbound.MCP_PROTOCOL_VERSION_HEADER: self._version} if negotiated else {}
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: str(version), inbound.MCP_METHOD_HEADER: method}
        if isinstance(name := params.get(_NAME_PARAMETERS.get(method, "")), str):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
            if method == "tools/call":
                headers |= inbound.mcp_param_headers(self._argument_headers.get(name, {}), members(params, "arguments"))
        return headers
