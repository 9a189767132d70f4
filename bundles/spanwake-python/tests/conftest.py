import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder into which pip has built and installed the package. It builds from a copy, which it litters."""
    folder = tmp_path_factory.mktemp("pip")
    shutil.copytree(Path(__file__).parents[1], folder / "source", ignore=shutil.ignore_patterns("build", ".*"))
    command = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder / "site", folder / "source"]
    subprocess.run(command, check=True, timeout=120)
    return folder / "site"
