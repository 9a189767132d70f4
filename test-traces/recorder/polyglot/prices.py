"""The third of four services in a row, for uvicorn: see Front.java."""

import asyncio
import os
import time
from typing import Any

from opentelemetry import propagate, trace
from opentelemetry.instrumentation.asgi import OpenTelemetryMiddleware

WORK_NS = 80_000_000


def compute() -> int:
    start = time.thread_time_ns()
    while time.thread_time_ns() - start < WORK_NS:
        sum(range(5000))
    return time.thread_time_ns() - start


async def price(scope: dict[str, Any], receive: Any, send: Any) -> None:
    computed = compute()
    with trace.get_tracer("pricing").start_as_current_span("ask for the stock"):
        headers: dict[str, str] = {}
        propagate.inject(headers)
        reader, writer = await asyncio.open_connection("127.0.0.1", 8003)
        writer.write(headers["traceparent"].encode())
        trace_id = await reader.readexactly(32)
        writer.close()
    with open(os.environ["TRUTH"], "a") as truth:
        truth.write(f"{trace_id.decode()},pricing,{computed},0\n")
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"32")]})
    await send({"type": "http.response.body", "body": trace_id})


app = OpenTelemetryMiddleware(price, exclude_spans=["receive", "send"])
