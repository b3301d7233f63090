"""tokenjuice_retrieve, and its unlisted alias."""

from tinyjuice.retrieval import retrieve
from tinyjuice_mcp.runtime import Context, Reply
from tinyjuice_mcp.tools.specs import Retrieve


def run(arguments: Retrieve, context: Context) -> Reply:
    budgets = context.settings.budgets
    page = retrieve(
        context.store,
        arguments.token,
        lines=arguments.lines,
        byte_ranges=arguments.bytes,
        pattern=arguments.pattern,
        query=arguments.query,
        max_tokens=arguments.max_tokens or budgets.page,
        passage_tokens=arguments.max_tokens or budgets.view,
    )
    return Reply(page.text, page.note)
