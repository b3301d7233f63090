"""The MCP server, on stdio or Streamable HTTP."""
