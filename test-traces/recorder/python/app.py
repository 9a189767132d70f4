"""A service on port 80 that knows nothing of Spanwake, with a fault planted in GET /report.

`wsgi` is for gunicorn's threads and `asgi` for uvicorn. As a program, it serves with eventlet or gevent, or is the
back end. With HEALTHY set, /report takes as long and holds nobody up. Each request appends a row to the file TRUTH.
Its `held_ns` is how long GET /item could have run and did not, by the service's own clock: for want of the GIL, or
because /report was blocking the loop.
"""

import asyncio
import ctypes
import hashlib
import os
import socket
import socketserver
import sys
import time
from collections.abc import Callable
from typing import Any

from opentelemetry import trace
from opentelemetry.instrumentation.asgi import OpenTelemetryMiddleware as AsgiMiddleware
from opentelemetry.instrumentation.wsgi import OpenTelemetryMiddleware as WsgiMiddleware

HEALTHY = "HEALTHY" in os.environ
BACK_END = ("127.0.0.1", 5000)
REPORT_NS = 600_000_000
NAP = 0.03
NAPS = 3

blocks: list[tuple[int, int]] = []
libc = ctypes.PyDLL(None)
tracer = trace.get_tracer("app")

# As a database driver written in C does, this blocks whatever eventlet or gevent patches.
blocking_sleep = time.sleep


def compute(step: Callable[[], object]) -> None:
    end = time.thread_time_ns() + REPORT_NS
    while time.thread_time_ns() < end:
        step()


def in_python() -> int:
    return sum(number * number for number in range(2000))


def without_the_gil() -> bytes:
    return hashlib.pbkdf2_hmac("sha256", b"secret", b"salt", 10_000)


def block_loop(work: Callable[[], None]) -> None:
    start = time.monotonic_ns()
    work()
    blocks.append((start, time.monotonic_ns()))


def blocked_since(ready: int) -> int:
    return sum(max(0, end - max(start, ready)) for start, end in blocks)


def answer(path: str, held: int) -> bytes:
    trace_id = format(trace.get_current_span().get_span_context().trace_id, "032x")
    with open(os.environ["TRUTH"], "a") as truth:
        truth.write(f"{trace_id},{path},{held}\n")
    return trace_id.encode()


def asleep(schedstat: int) -> int:
    """A clock that runs while this thread neither runs nor waits for a CPU. Reading it keeps the GIL."""
    text = ctypes.create_string_buffer(100)
    libc.pread(schedstat, text, 99, ctypes.c_long(0))
    return time.monotonic_ns() - time.thread_time_ns() - int(text.value.split()[1])


def threaded(environ: dict[str, Any], start_response: Any) -> list[bytes]:
    path, held = environ["PATH_INFO"], 0
    if path == "/report":
        compute(without_the_gil if HEALTHY else in_python)
    else:
        # Each sleep gives the GIL up, as any call to a socket does.
        with open("/proc/thread-self/schedstat") as file, tracer.start_as_current_span("look up"):
            before = asleep(file.fileno())
            for _ in range(10):
                time.sleep(NAP / 10)
            held = asleep(file.fileno()) - before - int(NAP * 1e9)
    body = answer(path, held)
    start_response("200 OK", [("Content-Length", "32")])
    return [body]


async def asynchronous(scope: dict[str, Any], receive: Any, send: Any) -> None:
    path, held = scope["path"], 0
    if path == "/report" and HEALTHY:
        await asyncio.sleep(REPORT_NS / 1e9)
    elif path == "/report":
        block_loop(lambda: compute(in_python))
    else:
        for _ in range(NAPS):
            due = time.monotonic_ns() + int(NAP * 1e9)
            await asyncio.sleep(NAP)
            held += blocked_since(due)
        dialled = time.monotonic_ns()
        reader, writer = await asyncio.open_connection(*BACK_END)
        held += blocked_since(dialled)
        writer.write(b"price\n")
        answered = int(await reader.readline())
        held += blocked_since(answered)
        writer.close()
    body = answer(path, held)
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"32")]})
    await send({"type": "http.response.body", "body": body})


def green(environ: dict[str, Any], start_response: Any) -> list[bytes]:
    path, held = environ["PATH_INFO"], 0
    if path == "/report" and HEALTHY:
        time.sleep(REPORT_NS / 1e9)
    elif path == "/report":
        block_loop(lambda: blocking_sleep(REPORT_NS / 1e9))
    else:
        for _ in range(NAPS):
            due = time.monotonic_ns() + int(NAP * 1e9)
            time.sleep(NAP)
            held += blocked_since(due)
        dialled = time.monotonic_ns()
        with socket.create_connection(BACK_END) as back_end:
            held += blocked_since(dialled)
            back_end.sendall(b"price\n")
            answered = int(back_end.recv(100))
            held += blocked_since(answered)
    body = answer(path, held)
    start_response("200 OK", [("Content-Length", "32")])
    return [body]


class Price(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        self.rfile.readline()
        time.sleep(NAP)
        self.wfile.write(b"%d\n" % time.monotonic_ns())


def serve_with_eventlet() -> None:
    import eventlet  # type: ignore[import-untyped]
    import eventlet.wsgi  # type: ignore[import-untyped]
    from opentelemetry.sdk.trace import TracerProvider

    eventlet.monkey_patch()
    trace.set_tracer_provider(TracerProvider())
    eventlet.wsgi.server(eventlet.listen(("127.0.0.1", 80)), WsgiMiddleware(green), log_output=False)


def serve_with_gevent() -> None:
    import gevent.monkey  # type: ignore[import-untyped]
    import gevent.pywsgi  # type: ignore[import-untyped]
    from opentelemetry.sdk.trace import TracerProvider

    gevent.monkey.patch_all(ssl=False)
    trace.set_tracer_provider(TracerProvider())
    gevent.pywsgi.WSGIServer(("127.0.0.1", 80), WsgiMiddleware(green), log=None).serve_forever()


wsgi = WsgiMiddleware(threaded)
asgi = AsgiMiddleware(asynchronous, exclude_spans=["receive", "send"])

if __name__ == "__main__":
    if sys.argv[1] == "eventlet":
        serve_with_eventlet()
    elif sys.argv[1] == "gevent":
        serve_with_gevent()
    else:
        socketserver.ThreadingTCPServer.allow_reuse_address = True
        socketserver.ThreadingTCPServer(BACK_END, Price).serve_forever()
