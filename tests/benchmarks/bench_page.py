"""A page against a GIF of the same sweep, each as `export` writes it by default, for each frame."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import explorer
from explorer.constructions.towers import Towers
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.formula import Formula
from tests.benchmarks.timing import Row, best_times

FRAMES = 30
SWEEPS = {
    "1-D towers": Scene(Formula("sin(6x) + x"), ((0.0, 1.0),), Model(Towers(5))),
    "a surface of towers": Scene(Formula("sin(3x) cos(2y)"), ((0.0, 1.0),) * 2, Model(Towers(5))),
}


def rows(name, scene, folder):
    page, gif = Path(folder, "sweep.html"), Path(folder, "sweep.gif")

    def writer(path):
        return lambda: explorer.export_figure(Document(scene), path, sweep=f"count=1:{FRAMES}", frames=FRAMES)

    ours, theirs = best_times(writer(page), writer(gif), seconds=0, rounds=2)
    # A frame is what the reader can choose: a value, or a further angle. Its two sizes count as one.
    table = re.search(r'data-pictures="(.*?)"', page.read_text("utf-8"))[1]
    count = len(re.findall(r"\d+", table))
    sizes = page.stat().st_size / 1e3, gif.stat().st_size / 1e3
    for what, unit, (mine, peer) in ("time", "ms", (1e3 * ours, 1e3 * theirs)), ("size", "kB", sizes):
        mine, peer = mine / count, peer / FRAMES
        job = f"A page of {name} ({count} frames) against a GIF ({FRAMES}), {what} for each frame"
        yield Row(job, f"{mine:,.1f} {unit}", f"{peer:,.1f} {unit}", peer / mine, 1)


def run():
    with TemporaryDirectory() as folder:
        for name, scene in SWEEPS.items():
            yield from rows(name, scene, folder)
