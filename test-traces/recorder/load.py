"""An open loop of requests to port 80 on loopback, which writes what the client saw to OUT.

load.py OUT SECONDS PERIOD[+OFFSET]:PATH...    asks for each PATH about every PERIOD seconds
"""

import random
import socket
import sys
import threading
import time


def plan(seconds: float, streams: list[str]) -> list[tuple[float, str]]:
    requests = []
    for stream in streams:
        when, path = stream.split(":", 1)
        period, _, offset = when.partition("+")
        due = float(offset or 0)
        while due < seconds:
            requests.append((due + random.random() * min(float(period), 0.2) / 2, path))
            due += float(period)
    return sorted(requests)


def get(path: str, rows: list[str]) -> None:
    """The services answer with the request's trace id."""
    sent, reply = time.time_ns(), b""
    try:
        with socket.create_connection(("127.0.0.1", 80)) as server:
            server.sendall(f"GET {path} HTTP/1.1\r\nHost: lab\r\nConnection: close\r\nX-Sent: {sent}\r\n\r\n".encode())
            while more := server.recv(65536):
                reply += more
    finally:
        status = reply[9:12].decode()
        trace = reply[-32:].decode() if status == "200" else ""
        rows.append(f"{trace},{path},{status},{sent},{time.time_ns() - sent}\n")


def main() -> None:
    out, seconds, *streams = sys.argv[1:]
    random.seed(out)
    rows: list[str] = []
    clients = []
    start = time.monotonic()
    for due, path in plan(float(seconds), streams):
        time.sleep(max(0, start + due - time.monotonic()))
        clients.append(threading.Thread(target=get, args=(path, rows)))
        clients[-1].start()
    for client in clients:
        client.join()
    with open(out, "w") as file:
        file.writelines(["trace_id,path,status,sent_unix_ns,elapsed_ns\n", *rows])


if __name__ == "__main__":
    main()
