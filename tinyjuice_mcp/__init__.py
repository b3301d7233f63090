"""The host: MCP server, tools, store, configuration and command line. It has no public Python API."""
