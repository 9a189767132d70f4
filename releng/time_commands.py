"""Times whole processes by turns on one recording, and prints the medians as ratios. releng/benchmark runs it."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    peak_kib: float


def measure(command: list[str], environment: dict[str, str]) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"this failed: {' '.join(command)}")
    return Run(time.perf_counter() - start, usage.ru_maxrss)


def mebibytes(folder: str) -> float:
    return sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file()) / 2**20


def decoder(recording: str) -> list[str]:
    """The command with which a recording's own tracer decodes it."""
    dat = Path(recording, "trace.dat")
    return ["trace-cmd", "report", str(dat)] if dat.exists() else ["babeltrace2", "-c", "sink.utils.dummy", recording]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--ctf2", metavar="COPY")
    parser.add_argument("--tracecompass", nargs=3, type=float, metavar=("WHOLE", "ALONE", "KIB"))
    parser.add_argument("spanwake")
    parser.add_argument("recording")
    given = parser.parse_args()

    summary = [given.spanwake, "summary", given.recording]
    cold = [*summary, "--no-cache"]
    # This run also brings the files into the page cache.
    result = json.loads(subprocess.check_output([*cold, "--format", "json"], stderr=subprocess.DEVNULL))
    slowest = result["slowest"][0]
    second = ["--from", str(slowest["start_ns"]), "--to", str(slowest["start_ns"] + 10**9)]
    peer = decoder(given.recording)
    commands = {
        peer[0]: peer,
        "summary, cold": cold,
        "summary, cold, in a 256 MiB heap": ["env", "SPANWAKE_JAVA_OPTS=-Xmx256m", *cold],
        "summary --syscalls, cold": [*cold, "--syscalls"],
        "summary of 1 s, cold": [*cold, *second],
        "summary, cold, saving the index": summary,
        "summary, from the index": summary,
        "summary of 1 s, from the index": [*summary, *second],
        "path --trace, from the index": [given.spanwake, "path", given.recording, "--trace", slowest["trace_id"]],
    }
    if given.ctf2:
        commands["summary, cold, as CTF 2"] = [given.spanwake, "summary", given.ctf2, "--no-cache"]

    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(given.runs):
        cache = tempfile.mkdtemp()
        try:
            for name, command in commands.items():
                runs[name].append(measure(command, os.environ | {"XDG_CACHE_HOME": cache}))
            index = mebibytes(cache)
        finally:
            shutil.rmtree(cache)
    if given.tracecompass:
        whole, alone, peak_kib = given.tracecompass
        runs["Trace Compass, graph and one path"] = [Run(whole, peak_kib)]
        runs["the same without its start-up"] = [Run(alone, peak_kib)]

    medians = {name: statistics.median(run.seconds for run in all_runs) for name, all_runs in runs.items()}
    print(f"\n{given.recording}: {result['spans']:,} spans; the median of {given.runs}")
    print(f"{mebibytes(given.recording):.0f} MiB, and its index {index:.0f} MiB")
    print(f"{'':36}{'seconds':>9}{'/ ' + peer[0]:>15}{'/ cold':>8}{'peak MiB':>10}")
    for name, seconds in medians.items():
        peak = max(run.peak_kib for run in runs[name]) / 1024
        ratio = seconds / medians[peer[0]]
        print(f"{name:36}{seconds:9.2f}{ratio:15.2f}{seconds / medians['summary, cold']:8.2f}{peak:10.0f}")


if __name__ == "__main__":
    main()
