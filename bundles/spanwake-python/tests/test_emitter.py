import os
import subprocess
import sys
from pathlib import Path

import pytest

SKIPPED = 77
SCRIPT = Path(__file__).with_name("scenarios.py")
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(SCRIPT.parents[1] / "src")}


def run(*arguments):
    command = [sys.executable, SCRIPT, *arguments]
    return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("name", run().stdout.split() or ["none are listed"])
def test_scenario(name):
    result = run(name)
    if result.returncode == SKIPPED:
        pytest.skip("this system does not show a thread's system call")
    assert result.returncode == 0, result.stderr
    assert "the emitter failed" not in result.stderr
    assert ("cannot be seen" in result.stderr) == name.startswith(("uvloop", "an_unknown_scheduler"))
