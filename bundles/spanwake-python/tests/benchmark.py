"""The service that releng/benchmark-emitters measures: benchmark.py python|asyncio with|without PORT THREADS."""

import asyncio
import socket
import sys
import threading
from time import monotonic_ns

from opentelemetry.sdk.trace import TracerProvider


def work(nanos):
    """Spins for some time. A long step of the clock means that the thread was held up, and counts little."""
    last = monotonic_ns()
    while nanos > 0:
        now = monotonic_ns()
        nanos -= min(50_000, now - last)
        last = now


def serve(span, port):
    with socket.create_connection(("127.0.0.1", port)) as client:
        while millis := client.recv(1):
            half = max(2000, millis[0] * 500_000)
            with span("GET /orders/{id}"):
                with span("load"):
                    work(half)
                with span("render"):
                    work(half)
            client.send(millis)


async def serve_in_task(span, port):
    """The same request, but each child span gives the loop up once."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while millis := await reader.read(1):
        half = max(2000, millis[0] * 500_000)
        with span("GET /orders/{id}"):
            with span("load"):
                await asyncio.sleep(0)
                work(half)
            with span("render"):
                await asyncio.sleep(0)
                work(half)
        writer.write(millis)


async def serve_in_tasks(span, port, count):
    await asyncio.gather(*(serve_in_task(span, port) for _ in range(count)))


def main(kind, variant, port, count):
    if variant == "with":
        import spanwake

        spanwake.instrument()
    span = TracerProvider().get_tracer("orders").start_as_current_span
    if kind == "asyncio":
        asyncio.run(serve_in_tasks(span, int(port), int(count)))
    else:
        for _ in range(int(count)):
            threading.Thread(target=serve, args=(span, int(port))).start()


main(*sys.argv[1:])
