"""tokenjuice_retrieve, and its unlisted alias."""

from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.tools.specs import Retrieve


def run(arguments: Retrieve, context: Context) -> Reply:
    budgets = context.settings.budgets
    page = context.engine.retrieve(
        arguments.token,
        lines=arguments.lines,
        bytes=arguments.bytes,
        pattern=arguments.pattern,
        query=arguments.query,
        max_tokens=arguments.max_tokens or (budgets.view if arguments.query else budgets.page),
    )
    return Reply(page.text, page.note)
