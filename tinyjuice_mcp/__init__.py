"""The host: MCP server, tools, store, configuration and command line.

Its only public Python names are in the `__all__` of `parser`, `savings` and `summary_provider`.
"""
