"""The commands on a real pseudo-terminal."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer.cli import main

termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals")
pytestmark = pytest.mark.slow

# In a session of its own, the command takes the terminal for its own, and so is sent Ctrl+C.
START = """
import fcntl, signal, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
from explorer.cli import main, progress
progress.DELAY, progress.INTERVAL = 0, 0.005
sys.exit(main())
"""
COLUMNS = 70


def on_terminal(folder, words, stop_at=None, stdout=None):
    """The status and all that the terminal was sent. Ctrl+C is typed once that matches `stop_at`."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, COLUMNS))
    process = subprocess.Popen(
        [sys.executable, "-c", START, *words.split()],
        stdin=theirs,
        stdout=stdout or theirs,
        stderr=theirs,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(explorer.__file__).parents[1])},
        start_new_session=True,
    )
    os.close(theirs)
    sent = b""
    with suppress(OSError):  # Linux reports the end of a terminal as an error.
        while more := os.read(ours, 4096):
            sent += more
            if stop_at and re.search(stop_at.encode(), sent):
                os.write(ours, b"\x03")
                stop_at = None
    os.close(ours)
    return process.wait(), sent.decode()


def screen(sent):
    """The lines that are left to be seen."""
    lines = []
    for row in sent.split("\r\n"):
        line = ""
        for part in row.split("\r"):
            line = part + line[len(part) :]
        lines.append(line.rstrip())
    return [line for line in lines if line not in ("", "^C")]


def save_random(path, sizes):
    random = np.random.default_rng(0)
    layers = [(random.normal(size=(m, n)), random.normal(size=n), "relu") for m, n in sizes]
    explorer.save(explorer.Network.from_layers(layers), path, domain=[(-1, 1)] * 2)


def test_the_line_leaves_no_trace_on_the_screen_or_in_a_file(tmp_path):
    save_random(tmp_path / "n.nnx", [(2, 120), (120, 120), (120, 1)])
    status, sent = on_terminal(tmp_path, "report n.nnx")
    with open(tmp_path / "out", "wb") as file:
        _, beside = on_terminal(tmp_path, "report n.nnx", stdout=file)
    assert status == 0 and "…" in sent and "…" in beside
    assert screen(sent) == (tmp_path / "out").read_text("utf-8").splitlines()
    assert screen(beside) == []


def test_a_report_gives_the_sizes_first_and_can_be_stopped(tmp_path):
    save_random(tmp_path / "n.nnx", [(2, 300), (300, 300), (300, 300), (300, 1)])
    status, sent = on_terminal(tmp_path, "report n.nnx", "Counting the linear regions")
    assert status == -signal.SIGINT
    assert screen(sent)[-2:] == ["hidden units  900", "parameters    181,801"]


@pytest.mark.parametrize(
    ("words", "stop_at"),
    [
        ("train --target sin(40x*y) --domain=0:1,0:1 --shape 2-60-60-1 -o n.nnx", r"epoch \d+, loss"),
        ("compare 1-64-64-1 1-16-16-1 --target sin(9x) --domain=-3:3 --seeds 9", "least RMS error so far"),
        ("export n.nnx --sweep count=1:100 --frames 100 -o n.gif", r"Writing n.gif… \d+%"),
        ("check xor . -o marks.csv", "(?s)(Marking.*){8}"),
    ],
)
def test_ctrl_c_leaves_the_files_as_they_were(tmp_path, words, stop_at):
    assert main(["build", "towers", "--target", "x", "--domain=0:1", "-o", str(tmp_path / "n.nnx")]) == 0
    before = (tmp_path / "n.nnx").read_bytes()
    status, sent = on_terminal(tmp_path, words, stop_at)
    assert status == -signal.SIGINT
    assert [line for line in screen(sent) if not line.startswith("Read as")] == []
    assert max(map(len, sent.split("\r"))) < COLUMNS
    assert os.listdir(tmp_path) == ["n.nnx"] and (tmp_path / "n.nnx").read_bytes() == before
