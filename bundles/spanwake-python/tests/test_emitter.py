import subprocess
import sys
from pathlib import Path

import pytest
from scenarios import SCENARIOS

SKIPPED = 77


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name):
    script = Path(__file__).with_name("scenarios.py")
    result = subprocess.run([sys.executable, script, name], capture_output=True, text=True, timeout=120)
    if result.returncode == SKIPPED:
        pytest.skip("this system does not show a thread's system call")
    assert result.returncode == 0, result.stderr
    assert "the emitter failed" not in result.stderr
    assert ("cannot be seen" in result.stderr) == ("uvloop" in name or "unknown_scheduler" in name)
