#!/usr/bin/env python3
"""Usage: releng/check_spark.py SPANWAKE SPARK_JAR [HOSTS DAYS]

Checks the fleet job on a real Spark with two executor processes, on loopback. Its fleet is copies of test
recordings under other host names and dates. One host is throttled.
Run it with a Python that has pyspark, duckdb and psutil.
"""

import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import duckdb
import psutil
import pyspark
from checks import expect
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parent.parent
TABLES = ["recordings", "errors", "spans", "causes", "blockers", "findings"]
THROTTLED_HOST = "h01"
DAY_NANOS = 86_400 * 10**9
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SETTINGS = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "2", "spark.driver.host": "127.0.0.1"}


def copy_as(source: Path, target: Path, host: str, day: int) -> None:
    """Copies a recording to another host and day. Its metadata must keep its length."""
    shutil.copytree(source, target)
    for metadata in target.rglob("metadata"):
        text = metadata.read_bytes().replace(b'hostname = "lab"', f'hostname = "{host}"'.encode())
        text = re.sub(rb"(?<=offset = )\d{19}", lambda offset: b"%d" % (int(offset[0]) + day * DAY_NANOS), text)
        metadata.write_bytes(text)


def make_fleet(folder: Path, hosts: int, days: int) -> Counter[str]:
    """Returns how many copies there are of each test recording."""
    copies: Counter[str] = Counter()
    for name in ["throttle", "unthrottled", "unthrottled-again", "mutex"]:
        shutil.unpack_archive(ROOT / f"test-traces/{name}.tar.xz", folder / "sources")
    for number in range(hosts):
        host = f"h{number:02}"
        name = "throttle" if host == THROTTLED_HOST else ["unthrottled", "unthrottled-again"][number % 2]
        for day in range(days):
            copy_as(folder / "sources" / name, folder / "fleet" / host / str(day), host, day)
            copies[name] += 1
    return copies


def command_line_totals(spanwake: str, folder: Path, copies: Counter[str]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for name, count in copies.items():
        command = [spanwake, "spans", str(folder / "sources" / name), "-f", "csv"]
        for row in csv.DictReader(subprocess.check_output(command, text=True).splitlines()):
            totals["spans"] += count
            for column in row:
                if column.endswith("_ns") and column != "start_ns":
                    totals[column] += count * int(row[column] or 0)
    return totals


def kill_an_executor(job: subprocess.Popen[str], tables: Path) -> None:
    """Kills one of the job's own executors, once it has written its first recording."""
    while job.poll() is None and len(list(tables.glob("spans/*.parquet"))) < 2:
        time.sleep(0.01)
    children = (process for process in psutil.process_iter(["ppid", "cmdline"]) if process.info["ppid"] == job.pid)
    executors = [child for child in children if "ExecutorBackend" in str(child.info["cmdline"])]
    expect("executor processes", 2, len(executors))
    executors[0].kill()


def submit(jar: str, folder: Path, *arguments: str, killing: bool = False) -> tuple[str, str]:
    """Runs the job, and returns its report and its log."""
    settings = SETTINGS | {
        "spark.executor.extraJavaOptions": QUICK_START,
        "spark.driver.extraJavaOptions": QUICK_START,
        # A file system that is not the local one.
        "spark.hadoop.fs.viewfs.mounttable.remote.link./later": (folder / "later").as_uri(),
    }
    options = [f"--conf={name}={value}" for name, value in settings.items()]
    command = [f"{folder}/spark/bin/spark-submit", "--master=local-cluster[2,1,1024]", *options, jar, "-o", "tables"]
    start = time.monotonic()
    with (folder / "log").open("w") as log:
        job = subprocess.Popen([*command, *arguments], cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True)
    with job:
        if killing:
            kill_an_executor(job, folder / "tables")
        report = job.communicate()[0]
    if job.returncode != 0:
        sys.exit(f"the job failed:\n{(folder / 'log').read_text()[-8000:]}")
    print(f"{report}The job took {time.monotonic() - start:.0f} s.")
    return report, (folder / "log").read_text()


def documented_sql() -> list[str]:
    """The view for Spark, the view for DuckDB, and then the queries."""
    return re.findall(r"```sql\n(.*?)\n```", (ROOT / "docs/reference/fleet.md").read_text(), re.DOTALL)


def ask(query: str) -> list[Any]:
    with duckdb.connect() as database:
        for table in TABLES:
            database.sql(documented_sql()[1].replace("causes", table))
        return database.sql(query).fetchall()


def check_totals(expected: Counter[str]) -> None:
    sums = ", ".join("count(*)" if column == "spans" else f"coalesce(sum({column}), 0)" for column in expected)
    differences = dict(zip(expected, ask(f"SELECT {sums} FROM spans")[0], strict=True)).items() - expected.items()
    expect(f"totals of {expected['spans']} spans that differ from the command line's", set(), differences)
    request_time = ask("SELECT sum(duration_ns) FROM spans WHERE is_request")
    expect("time in the table of causes", request_time, ask("SELECT sum(time_ns) FROM causes"))


def check_queries() -> None:
    spark = SparkSession.builder.master("local[1]").config(map=dict(SETTINGS)).getOrCreate()
    spark_view, _, *queries = documented_sql()
    for table in TABLES:
        spark.sql(spark_view.replace("causes", table))
    for query in queries:
        rows = ask(query)
        expect(
            f"first columns of the rows of {query[:40]}",
            [row[0] for row in rows],
            [row[0] for row in spark.sql(query).collect()],
        )
        expect("it has rows", True, bool(rows))
    spark.stop()
    expect("the most throttled host", THROTTLED_HOST, ask(queries[0])[0][0])


def check(spanwake: str, jar: str, folder: Path, hosts: int, days: int) -> None:
    copies = make_fleet(folder, hosts, days)
    cut = folder / "fleet/cut.tar.xz"
    whole = (ROOT / "test-traces/unthrottled.tar.xz").read_bytes()
    cut.write_bytes(whole[:100])
    (folder / "fleet/junk.zip").write_text("not an archive")

    report, log = submit(jar, folder, "fleet", killing=True)
    expect("Spark saw the executor go", True, "Lost executor" in log)
    expect(
        "hosts and days that differ",
        [("host", THROTTLED_HOST, "throttled")],
        re.findall(r"The (host|day) (\S+): [^']*'(.*?)'", report),
    )
    expect("errors", ["cut.tar.xz", "junk.zip"], sorted(Path(row[0]).name for row in ask("SELECT path FROM errors")))
    check_totals(command_line_totals(spanwake, folder, copies))

    written = {file: file.stat().st_mtime_ns for file in folder.glob("tables/spans/*.parquet")}
    cut.write_bytes(whole)
    copy_as(folder / "sources/mutex", folder / "later/mutex", "h00", 0)
    copies.update(["unthrottled", "mutex"])
    _, log = submit(jar, folder, "fleet", "viewfs://remote/later")
    expect("recordings that a second run analyses", ["2"], re.findall(r"(\d+) to analyse", log))
    expect("files that it wrote again", [], [file for file, was in written.items() if file.stat().st_mtime_ns != was])
    expect("errors", [(1,)], ask("SELECT count(*) FROM errors"))
    check_totals(command_line_totals(spanwake, folder, copies))
    check_queries()


def main() -> None:
    if len(sys.argv) not in (3, 5):
        sys.exit(__doc__)
    spanwake, jar = (str(Path(argument).resolve()) for argument in sys.argv[1:3])
    hosts, days = (int(argument) for argument in sys.argv[3:] or ["4", "3"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A local cluster writes below its home, so it gets one of its own.
        (folder / "spark").mkdir()
        (folder / "spark/RELEASE").touch()
        for part in ["bin", "jars", "python"]:
            (folder / "spark" / part).symlink_to(Path(pyspark.__file__).parent / part)
        os.environ.update(
            SPARK_HOME=f"{folder}/spark",
            SPARK_LOCAL_IP="127.0.0.1",
            SPARK_LOCAL_HOSTNAME="localhost",
            SPARK_SCALA_VERSION="2.13",
            XDG_CACHE_HOME=name,
        )
        os.chdir(folder)
        check(spanwake, jar, folder, hosts, days)


if __name__ == "__main__":
    main()
