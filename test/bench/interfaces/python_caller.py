"""Evaluates one expression for each line of input, and prints its time and the end of its value."""

import json
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

from agent_file_store import Client

client = Client()


@cache
def backend() -> Any:
    from agent_file_store.deepagents import AgentFileStoreBackend

    return AgentFileStoreBackend(client)


for line in sys.stdin:
    expression, expected = json.loads(line)
    started = time.perf_counter()
    value = eval(expression, {"client": client, "backend": backend, "Path": Path})
    ms = (time.perf_counter() - started) * 1000
    text = value.decode() if isinstance(value, bytes) else str(value)
    print(json.dumps({"ms": ms, "answer": expected if expected in text else text[:500]}), flush=True)
