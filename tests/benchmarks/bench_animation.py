"""A 60-frame sweep of 1-D towers as a GIF, against a Matplotlib script that reuses its artists."""

import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.special import expit

from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.sweeps import RATE, parse_sweep
from explorer.export.animation import animate
from explorer.export.request import ExportOptions
from explorer.targets.formula import Formula
from tests.benchmarks.timing import Row, race

SCENE = Scene(Formula("sin(6x) + x"), ((0.0, 1.0),), Model(Towers()))
OPTIONS = ExportOptions(dpi=96)


def ours(text, path):
    with path.open("wb") as file:
        for _ in animate(SCENE, parse_sweep(text, SCENE), OPTIONS, file, ".gif"):
            pass


def peer(text, path):
    """The same picture: target, network, towers, and the residual below. Its axes are set by hand."""

    def f(x):
        return np.sin(6 * x) + x

    figure = Figure(OPTIONS.size, OPTIONS.dpi)
    FigureCanvasAgg(figure)
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1.2))
    x = np.linspace(0, 1, 2000)
    towers = top.stairs([0], [0, 1], fill=True, alpha=0.2, label="towers")
    top.plot(x, f(x), "k", label="target")
    (network,), (residual,) = top.plot(x, x, label="network"), bottom.plot(x, x)
    top.set(xlim=(0, 1), ylim=(-0.4, 1.4), ylabel="output")
    bottom.set(ylim=(-1.25, 1.25), xlabel="x", ylabel="residual")
    top.legend(loc="upper right")
    top.grid()
    bottom.grid()
    title, writer = figure.suptitle(""), PillowWriter(RATE)
    with writer.saving(figure, path, OPTIONS.dpi):
        for n in parse_sweep(text, SCENE).values:
            edges = np.linspace(0, 1, n + 1)
            heights = f((edges[1:] + edges[:-1]) / 2)
            walls = np.repeat([-1.5 / n, *edges[1:-1], 1 + 1.5 / n], 2)[1:-1]
            y = expit(20 * n * (x[:, None] - walls)) @ np.stack([heights, -heights], axis=1).ravel()
            towers.set_data(heights, edges)
            network.set_ydata(y)
            residual.set_ydata(y - f(x))
            title.set_text(f"Towers = {n}")
            writer.grab_frame()
    assert np.allclose(y, SCENE.with_recipe(Towers(n)).network(x[:, None])[:, 0])


def peak(text, path):
    """Megabytes held by Python and NumPy at most, and those of the file."""
    tracemalloc.start()
    ours(text, path)
    held = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return held / 1e6, path.stat().st_size / 1e6


def run():
    with TemporaryDirectory() as folder:
        path, text = Path(folder, "sweep.gif"), "count=1:200:60"
        job = "60 frames of 1-D towers as a 1280×720 GIF"
        yield race(job, lambda: ours(text, path), lambda: peer(text, path), 2, rounds=2)
        (few, small), (many, large) = (peak(f"steepness=1:1000:{n}", path) for n in (60, 240))
        yield Row(
            "Growth of peak memory from 60 to 240 frames, against the file's",
            f"{few:.0f} to {many:.0f} MB",
            f"{small:.1f} to {large:.1f} MB",
            (large / small) / (many / few),
            1,
        )
