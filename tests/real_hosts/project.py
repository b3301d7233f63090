"""What the trial's agent works on. Run as a program, it is another MCP server, with one tool that gives a long log."""

ERROR = "src/cart.c:88:5: error: 'total' undeclared"
STEPS = "".join(f"[{step:3}/400] Building C object src/CMakeFiles/unit_{step}.c.o\n" for step in range(400))
TOOLS = ("file_read", "search_read", "tokenjuice_retrieve", "web_fetch")

_FUNCTION = '''def {name}(order, rates):
    """Work out the {name} of an order."""
{body}    return amount + {number}


'''
_NAMES = ["refund_total", "shipping_cost", *(f"charge_{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")]
_NAMES.insert(20, "loyalty_discount")
SOURCE = "".join(
    _FUNCTION.format(
        name=name,
        number=1000 + number,
        body="".join(f"    amount = order.items[{row}].price * rates[{number * 20 + row}]\n" for row in range(14)),
    )
    for number, name in enumerate(_NAMES)
)
NOTES = "".join(
    f"Note {number}: the part numbered {number * 7919} ships from depot {number % 7}.\n" for number in range(50)
)


def write_project(folder):
    (folder / "orders.py").write_text(SOURCE)
    (folder / "steps.txt").write_text(STEPS)
    (folder / "notes.txt").write_text(NOTES)
    (folder / "build.sh").write_text(f'cat steps.txt\n[ -z "$1" ] || {{ echo "{ERROR}"; cat steps.txt; exit 2; }}\n')
    (folder / "report.sh").write_text("cat notes.txt\n")


if __name__ == "__main__":
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations

    server = MCPServer("ci")
    server.add_tool(
        lambda: STEPS + ERROR,
        name="logs",
        description="The last build's log.",
        annotations=ToolAnnotations(read_only_hint=True),
    )
    server.run()
