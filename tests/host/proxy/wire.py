"""What the tests of the proxy and the hook share."""

import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
TINYJUICE = [sys.executable, "-m", "tinyjuice_mcp"]

ERROR = "src/main.c:41:7: error: 'count' undeclared (first use in this function)"
LINES = [f"[{step:4}/1500] Building C object CMakeFiles/app.dir/src/unit_{step}.c.o\n" for step in range(1, 1501)]
LINES[899] = ERROR + "\n"
LOG = "".join(LINES)
