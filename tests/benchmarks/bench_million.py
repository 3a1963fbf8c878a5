"""The peak memory of the commands, on a million towers of each kind."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import Row

LIMIT = 1200
"""Megabytes."""
TARGETS = {
    1_000_000: "sin(2x) + cos(x) + x",
    1000: "sin(2x) sin(2y) + x + y",
    100: "sin(2x) sin(2y) + x + y cos(z)",
}


def command(*arguments):
    """What it prints, and its peak memory in megabytes."""
    with subprocess.Popen([sys.executable, "-m", "explorer", *arguments], stdout=subprocess.PIPE) as process:
        words = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    assert not status, arguments
    return words, usage.ru_maxrss / 1024


def whole_job(folder, inputs, count, form):
    start, path, domain = time.perf_counter(), folder / "towers.nnx", ",".join(["-3:3"] * inputs)
    options = f"--target={TARGETS[count]}", f"--domain={domain}", f"--count={count}", f"--form={form}"
    _, built = command("build", "towers", *options, "-o", path)
    report, proven = command("report", path)
    assert ["proven", "yes"] in [line.split() for line in report.splitlines()]
    exported = [command("export", path, "-o", folder / f"towers.{end}")[1] for end in ("png", "onnx", "py")]
    peak, seconds = max(built, proven, *exported), time.perf_counter() - start
    job = f"Build, prove and export 1,000,000 {form} towers in {inputs}-D"
    return Row(job, f"{peak:.0f} MB, {seconds:.0f} s", f"limit {LIMIT:,} MB", LIMIT / peak, 1)


def run():
    for inputs, count in enumerate(TARGETS, 1):
        for form in ("sealed", "textbook")[:inputs]:
            with tempfile.TemporaryDirectory() as folder:
                yield whole_job(Path(folder), inputs, count, form)
