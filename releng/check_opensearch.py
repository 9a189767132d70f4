#!/usr/bin/env python3
"""Usage: releng/check_opensearch.py SPANWAKE OPENSEARCH_ZIP

Checks `spanwake export --format bulk` against a real OpenSearch, which it runs on loopback. The server is Maven's
org.opensearch.distribution.integ-test-zip:opensearch:2.19.6:zip.
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

from checks import expect

NOBODY = 65534
RECORDING = Path(__file__).resolve().parent.parent / "test-traces/rocksdb.tar.xz"
SETTINGS = [
    "discovery.type=single-node",
    "network.host=127.0.0.1",
    "http.port=0",
    "transport.port=0",
    "cluster.routing.allocation.disk.threshold_enabled=false",
    # With these, a batch for several shards is answered in part with 429.
    "thread_pool.write.size=1",
    "thread_pool.write.queue_size=1",
]


def start(folder: Path, archive: str) -> subprocess.Popen[bytes]:
    shutil.unpack_archive(archive, folder / "server", "zip")
    home = next((folder / "server").iterdir())
    # OpenSearch is not to be run as root.
    user = NOBODY if os.geteuid() == 0 else None
    for path in [folder, *(folder / "server").rglob("*")] if user else []:
        os.chown(path, NOBODY, NOBODY)
    java = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", f"-Djava.io.tmpdir={home}/logs"]
    places = [f"-Dopensearch.path.home={home}", f"-Dopensearch.path.conf={home}/config", "-cp", f"{home}/lib/*"]
    command = [*java, *places, "org.opensearch.bootstrap.OpenSearch", *(f"-E{setting}" for setting in SETTINGS)]
    with (folder / "log").open("w") as log:
        return subprocess.Popen(command, cwd=home, stdout=log, stderr=log, user=user, group=user)


def address(server: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"HttpServerTransport.*publish_address \{([\d.:]+)\}(?s:.*)started", log.read_text()):
            return f"http://{found[1]}"
        time.sleep(0.2)
    sys.exit(f"OpenSearch did not start:\n{log.read_text()}")


def check(spanwake: str, url: str, folder: Path) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(method: str, path: str, body: object = None) -> Any:
        data = body.read_bytes() if isinstance(body, Path) else None if body is None else json.dumps(body).encode()
        with opener.open(
            urllib.request.Request(url + path, data, {"Content-Type": "application/json"}, method=method)
        ) as reply:
            return json.load(reply)

    def count(index: str) -> int:
        ask("POST", f"/{index}/_refresh")
        return int(ask("GET", f"/{index}/_count")["count"])

    def run(*arguments: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([spanwake, *map(str, arguments), "--no-cache", recording], capture_output=True, text=True)

    def send(index: str, *options: str) -> subprocess.CompletedProcess[str]:
        return run("export", "--format", "bulk", "--index", index, "--to", url, *options)

    shutil.unpack_archive(RECORDING, folder)
    recording = folder / "rocksdb"
    kernels = next(csv.DictReader((recording / "proc-io.csv").read_text().splitlines()))
    spans = list(csv.DictReader((recording / "truth.csv").read_text().splitlines()))
    calls = len(run("syscalls", "--format", "csv").stdout.splitlines()) - 1

    expect("a new index", (0, calls), (send("new").returncode, count("new")))
    sums = {name: {"sum": {"field": f"{name}_bytes"}} for name in ("read", "written")}
    found = ask("POST", "/new/_search", {"query": {"term": {"pid": kernels["pid"]}}, "size": 0, "aggs": sums})
    expect(
        "bytes, against /proc/PID/io",
        [int(kernels["rchar"]), int(kernels["wchar"])],
        [found["aggregations"][name]["value"] for name in sums],
    )
    first = ask("POST", "/new/_search", {"size": 1, "sort": "@timestamp"})["hits"]["hits"][0]
    expect("nanoseconds", first["_source"]["start_ns"], first["sort"][0])
    expect("sent again", (0, calls), (send("new", "--trace", spans[-1]["trace_id"]).returncode, count("new")))

    run("export", "--format", "bulk", "--operation", "put", "--output", folder / "calls")
    documents = len((folder / "calls").read_text().splitlines()) // 2
    ask("PUT", "/spanwake-syscalls", folder / "calls.mapping.json")
    expect(
        "a file", (False, documents), (ask("POST", "/_bulk", folder / "calls")["errors"], count("spanwake-syscalls"))
    )

    ask("PUT", "/busy", {"settings": {"number_of_shards": 6}})
    expect("a busy server", (0, documents), (send("busy", "--operation", "put").returncode, count("busy")))
    pools = [node["thread_pool"]["write"] for node in ask("GET", "/_nodes/stats/thread_pool")["nodes"].values()]
    expect("it did answer 429", True, pools[0]["rejected"] > 0)

    template = json.loads((folder / "calls.mapping.json").read_text())
    ask("PUT", "/_index_template/calls", {"index_patterns": ["stream"], "data_stream": {}, "template": template})
    expect("a data stream", (0, documents), (send("stream", "--operation", "put").returncode, count("stream")))
    again = send("stream", "--operation", "put")
    expect(
        "sent to it again", (0, True, documents), (again.returncode, "not replaced" in again.stderr, count("stream"))
    )
    ask("PUT", "/behind", {"aliases": {"alias": {}}})
    expect("an alias", (0, documents), (send("alias", "--operation", "put").returncode, count("behind")))

    shutil.unpack_archive(RECORDING.with_name("relayed.tar.xz"), folder)
    slowest = max(
        csv.DictReader((folder / "relayed/truth.csv").read_text().splitlines()), key=lambda row: int(row["elapsed_ns"])
    )
    following = ["--follow", folder / "relayed", "--no-skip", "--duration=1ns", "--no-metrics"]
    sending = [f"--slow={int(slowest['elapsed_ns']) - 10**6}ns", "--to", url, "--format=bulk", "--index=watched"]
    subprocess.run([spanwake, "watch", *map(str, following), *sending], check=True, stdout=subprocess.DEVNULL)
    recording = folder / "relayed"
    own = len(run("syscalls", "--format", "csv", "--trace", slowest["trace_id"]).stdout.splitlines()) - 1
    expect("the calls of the slow request, from watch", (True, own), (own > 0, count("watched")))
    recording = folder / "rocksdb"

    ask("PUT", "/locked", {"settings": {"blocks.write": True}})
    refused = send("locked", "--operation", "put")
    expect(
        "rejected items",
        (1, True),
        (refused.returncode, f"rejected {documents}, in 1 batch. It said: cluster_block" in refused.stderr),
    )
    ask("PUT", "/other", {"mappings": {"properties": {"file": {"type": "long"}}}})
    refused = send("other")
    expect(
        "a mapping that conflicts", (1, True, 0), (refused.returncode, "conflicts" in refused.stderr, count("other"))
    )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name, start(Path(name), sys.argv[2]) as server:
        try:
            check(sys.argv[1], address(server, Path(name) / "log"), Path(name))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
