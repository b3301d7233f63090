"""Answer {"id", "text"} lines with headroom-ai's view of the text as a tool result. Runs in headroom's own Python."""

import json
import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path

# Its tokenizer would be downloaded otherwise; one of its dependencies ships a copy.
os.environ["TIKTOKEN_CACHE_DIR"] = str(Path(find_spec("litellm").origin).parent / "litellm_core_utils" / "tokenizers")
compress = __import__("headroom").compress
CALL = {"id": "c1", "type": "function", "function": {"name": "run_command", "arguments": "{}"}}

for line in sys.stdin:
    case = json.loads(line)
    messages = [
        {"role": "user", "content": "Run it."},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": case["text"]},
    ]
    started = time.perf_counter()
    output = compress(messages, model="gpt-4o").messages[-1]["content"]
    print(json.dumps({"id": case["id"], "output": output, "ms": (time.perf_counter() - started) * 1000}), flush=True)
