"""The ways to add the emitter, with the real recorder. SPANWAKE names the command line."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

INSTRUMENT = Path(sys.executable).with_name("opentelemetry-instrument")
START = re.compile(
    r'msg = "\w+ (?P<span_id>\w+) (?P<parent_id>\w+) \w (?P<operation>[^"]*)".* class_name = "(?P<service>\w*)", '
    r'method_name = "start"'
)
REQUEST = """
from opentelemetry import trace
with trace.get_tracer("test").start_as_current_span("request"):
    pass
"""
SET_UP = """
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
trace.set_tracer_provider(TracerProvider())
"""

pytestmark = pytest.mark.skipif("SPANWAKE" not in os.environ, reason="SPANWAKE is not set")


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {f"OTEL_{signal}_EXPORTER": "none" for signal in ("TRACES", "METRICS", "LOGS")}
    environment |= {"OTEL_SERVICE_NAME": "shop", "SPANWAKE_JAVA_OPTS": "-XX:TieredStopAtLevel=1", **variables}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def record(folder, *arguments, **variables):
    """What the command printed, and the starts of spans that babeltrace2 reads from the recording."""
    spanwake, recording = os.environ["SPANWAKE"], folder / "recording"
    options = ["--no-kernel", "--no-summary", "--tracer", "tracefs", "-o", recording]
    printed = run(spanwake, "record", *options, *arguments, **variables)
    return printed, list(START.finditer(run("babeltrace2", recording / "ust")))


def names(spans):
    return [(span["service"], span["operation"]) for span in spans]


def test_the_recorder_adds_it_beside_the_users_sitecustomize(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('mine ran'); MINE = True")
    (tmp_path / "library.py").touch()
    program = SET_UP + REQUEST + "import library, sitecustomize; assert sitecustomize.MINE"
    printed, spans = record(tmp_path, "--", sys.executable, "-c", program, PYTHONPATH=str(tmp_path))
    assert printed == "mine ran\n" and names(spans) == [("shop", "request")]


def test_the_recorder_adds_it_under_opentelemetry_instrument_for_unsampled_spans_too(tmp_path):
    command = [INSTRUMENT, sys.executable, "-c", REQUEST]
    _, spans = record(tmp_path, "--unsampled", "--", *command, OTEL_TRACES_SAMPLER="always_off")
    assert names(spans) == [("shop", "request")]


def test_opentelemetry_instrument_finds_the_installed_package(tmp_path, installed):
    command = [INSTRUMENT, sys.executable, "-c", REQUEST]
    _, spans = record(tmp_path, "--no-agent", "--", *command, PYTHONPATH=str(installed), SPANWAKE_WAIT="60")
    assert names(spans) == [("shop", "request")] and (installed / "spanwake/py.typed").exists()


@pytest.mark.parametrize("wanted", [True, False])
def test_the_recorder_adds_the_compiled_part_unless_that_is_turned_off(tmp_path, wanted):
    program = SET_UP + REQUEST + "import sys; print('spanwake._compiled' in sys.modules)"
    printed, spans = record(tmp_path, "--", sys.executable, "-c", program, SPANWAKE_COMPILED=str(int(wanted)))
    assert printed == f"{wanted}\n" and names(spans) == [("shop", "request")]


def test_a_request_goes_on_in_a_forked_worker_and_then_in_c(tmp_path):
    (tmp_path / "callee.c").write_text("""
        #include <spanwake.h>
        int main(int count, char **arguments) {
            spanwake_init("callee");
            spanwake_span caller = spanwake_extract(arguments[1], strlen(arguments[1]));
            spanwake_span span = spanwake_start("in C", &caller);
            spanwake_end(&span, SPANWAKE_OK);
        }""")
    emitters = Path(os.environ["SPANWAKE"]).parents[1] / "emitters"
    run("cc", "-I", emitters, tmp_path / "callee.c", "-o", tmp_path / "callee")
    program = f"""{SET_UP}
import os, subprocess
from opentelemetry.propagate import inject
span, headers = trace.get_tracer("test").start_as_current_span, {{}}
with span("request"):
    if os.fork() == 0:
        with span("forked"):
            inject(headers)
            subprocess.run([{str(tmp_path / "callee")!r}, headers["traceparent"]], check=True)
        os._exit(0)
    os.wait()
"""
    _, spans = record(tmp_path, "--", sys.executable, "-c", program)
    assert names(spans) == [("shop", "request"), ("shop", "forked"), ("callee", "in C")]
    assert [span["parent_id"] for span in spans[1:]] == [span["span_id"] for span in spans[:2]]
