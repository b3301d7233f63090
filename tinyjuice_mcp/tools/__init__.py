"""One module a tool, each with `run(arguments, context) -> Reply`. Their contracts are in `specs`."""
