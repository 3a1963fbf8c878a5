"""One record and one row of foreign names make an activation that the whole program can use."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_a_toy_activation_works_everywhere():
    """The checks run in a process of their own, since the tables are read once, at import."""
    pytest.importorskip("h5py")
    pytest.importorskip("onnxruntime")
    checks = Path(__file__).with_name("toy_activation_checks.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.ui.toy_activation", checks]
    done = subprocess.run(command, cwd=checks.parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
