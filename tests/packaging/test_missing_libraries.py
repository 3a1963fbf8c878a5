"""The libraries that have no wheel on some system serve one format each, and the rest works without them."""

import subprocess
import sys

import pytest

from tests.fuzz.mutations import zipped

WITHOUT = """
import sys
sys.modules.update(h5py=None, python_calamine=None)
from explorer.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("words", "member", "package"),
    [
        (["report", "net.keras"], "config.json", "h5py"),
        (["build", "towers", "-o", "a.nnx", "--data", "a.xlsx"], "xl/workbook.xml", "python-calamine"),
    ],
)
def test_opening_the_format_names_the_package(words, member, package, tmp_path):
    (tmp_path / words[-1]).write_bytes(zipped({member: b"{}"}))
    command = [sys.executable, "-c", WITHOUT, *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 2 and f"needs the package {package}, which is not installed" in done.stderr
