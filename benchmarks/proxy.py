"""The time of a small tool call through the proxy, as a ratio to the same call made directly.

    python benchmarks/proxy.py [COMMAND...]

COMMAND starts a server that has an `echo` tool taking `message`. The default is a bare SDK server. Calls alternate
between the two routes, the proxy keeps its ledger on disk, and the client is the SDK's.
"""

import statistics
import sys
import tempfile
import time

import anyio
from mcp import Client, StdioServerParameters

CALLS = 400
TARGET = 2
BARE_SERVER = """
from mcp.server import MCPServer
server = MCPServer("bare", log_level="ERROR")
@server.tool()
async def echo(message: str) -> str:
    return message
server.run()
"""


def client_of(command: list[str], folder: str) -> Client:
    variables = {"TINYJUICE_STORE": folder, "TINYJUICE_CONFIG": f"{folder}/none.toml"}
    return Client(StdioServerParameters(command=command[0], args=command[1:], env=variables))


async def main(server: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        proxy = [sys.executable, "-m", "tinyjuice_mcp", "proxy", "--", *server]
        async with client_of(server, folder) as direct, client_of(proxy, folder) as proxied:
            for client in (direct, proxied):  # the first calls make the ledger and load the vocabulary
                await client.call_tool("echo", {"message": "Warming up. " * 200})
            for size in (20, 500, 2000):
                message = ("Deployed revision 41 to the staging cluster.\n" * 50)[:size]
                times: tuple[list[float], list[float]] = [], []
                for _ in range(CALLS // 20):
                    for client, taken in zip((direct, proxied), times, strict=True):
                        for _ in range(20):  # in bursts, so that the proxy's work after an answer delays its next
                            started = time.perf_counter()
                            await client.call_tool("echo", {"message": message})
                            taken.append(time.perf_counter() - started)
                alone, through = (statistics.median(taken) * 1000 for taken in times)
                mean_added = statistics.mean(times[1]) / statistics.mean(times[0]) - 1
                print(
                    f"{size:5} bytes: direct {alone:.2f} ms, proxied {through:.2f} ms, "
                    f"added {(through - alone) / alone:.2f} times a direct call by medians, {mean_added:.2f} by means "
                    f"(target: under {TARGET})"
                )


if __name__ == "__main__":
    anyio.run(main, sys.argv[1:] or [sys.executable, "-c", BARE_SERVER])
