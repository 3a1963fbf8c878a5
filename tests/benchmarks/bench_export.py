"""A figure of 10,000 2-D towers, against a plain Matplotlib script."""

import io
from itertools import count

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

from explorer.analysis.meshes import mesh_axis
from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.export import page_layout, render
from explorer.export.request import ExportOptions
from explorer.targets.formula import Formula
from tests.benchmarks.timing import race
from tests.network.samples import layers_of

OPTIONS = ExportOptions()
DOMAIN = ((-3.0, 3.0), (-3.0, 3.0))
_fresh = count()


def scene():
    """A new one each time, so that nothing is cached."""
    return Scene(Formula(f"sin(x) cos(y) + {next(_fresh)}/1000"), DOMAIN, Model(Towers(100)))


def ours(suffix):
    """It also builds the network, fits the mesh and finds the worst error, which the peer is spared."""

    def work():
        sheet = yield from page_layout.draw_page(scene(), OPTIONS)
        yield from render.write(sheet, OPTIONS, io.BytesIO(), suffix)

    return lambda: list(work())


def peer(suffix):
    """On our mesh, in float32, with sparse weights, a row of the mesh at a time."""
    network = scene().network
    xs, ys = (mesh_axis(network, axis, DOMAIN[axis], 256) for axis in (0, 1))
    *hidden, (heights, level, _) = layers_of(network)
    hidden = [(sparse.csr_array(w.T, dtype=np.float32), b.astype(np.float32)[:, None]) for w, b, _ in hidden]
    heights = sparse.csr_array(heights).toarray().ravel().astype(np.float32)

    def row(x):
        values = np.stack([np.full_like(ys, x), ys]).astype(np.float32)
        for w, b in hidden:
            values = 1 / (1 + np.exp(-(w @ values + b)))
        return heights @ values + level

    def script():
        with np.errstate(over="ignore"):
            z = np.array([row(x) for x in xs])
        figure = Figure(figsize=OPTIONS.size)
        axes = figure.add_subplot(projection="3d", xlabel="x", ylabel="y", zlabel="output")
        x, y = np.meshgrid(xs, ys, indexing="ij")
        figure.colorbar(axes.plot_surface(x, y, z, rstride=1, cstride=1, cmap="coolwarm", linewidth=0))
        axes.plot_wireframe(x, y, np.sin(x) * np.cos(y), rcount=13, ccount=13, color="black", linewidth=0.6)
        figure.savefig(io.BytesIO(), format=suffix, dpi=OPTIONS.dpi)
        return z

    assert abs(script() - network.on_grid(xs, ys)[..., 0]).max() < 1e-2
    return script


def run():
    for suffix in ("png", "svg", "pdf"):
        yield race(f"10,000 2-D towers as {suffix.upper()}", ours(suffix), peer(suffix), 5, rounds=2)
