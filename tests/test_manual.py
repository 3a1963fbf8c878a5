"""The manual's examples run as printed."""

import re
import shlex
from pathlib import Path

from explorer.cli import main

PAGE = (Path(__file__).parents[1] / "docs" / "interface.md").read_text("utf-8")


def blocks(language):
    found = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    assert found
    return found


def test_examples(tmp_path, monkeypatch):
    """The commands use files that the Python examples write."""
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks("python")), {})
    for line in "".join(blocks("sh")).splitlines():
        assert main(shlex.split(line, comments=True)[1:]) == 0, line
