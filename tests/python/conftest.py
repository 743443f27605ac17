"""REGRET names the binary under test."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytest_plugins = ["pages"]
ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def shell(tmp_path):
    """Runs a script in a folder that has the experiments, with `regret` on the path, and gives its output."""
    shutil.copytree(ROOT / "experiments", tmp_path / "experiments")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/regret").symlink_to(Path(os.environ["REGRET"]).resolve())
    environment = os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}

    def run(script):
        command = ["bash", "-euo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{script}\n{done.stderr}"
        return done.stdout

    return run
