import os
import subprocess
import sys
from pathlib import Path

import pytest

SKIPPED = 77
SCRIPT = Path(__file__).with_name("scenarios.py")
SOURCE = SCRIPT.parents[1] / "src"


def run(package, *arguments):
    command = [sys.executable, SCRIPT, *arguments]
    environment = {**os.environ, "PYTHONPATH": str(package)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("name", run(SOURCE).stdout.split() or ["none are listed"])
@pytest.mark.parametrize("build", ["pure", "compiled"])
def test_scenario(build, name, installed):
    result = run(installed if build == "compiled" else SOURCE, name, build)
    if result.returncode == SKIPPED:
        pytest.skip("this system does not show a thread's system call")
    assert result.returncode == 0, result.stderr
    assert "the emitter failed" not in result.stderr
    assert ("cannot be seen" in result.stderr) == name.startswith(("uvloop", "an_unknown_scheduler"))
