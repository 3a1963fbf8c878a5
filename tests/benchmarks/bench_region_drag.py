"""Dragging a weight of a ReLU 2-50-50-1 in the real window, with its linear regions against without."""

import numpy as np
from PySide6.QtWidgets import QSlider

from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.network.network import Network
from tests.benchmarks.dragging import frame_rate, real_window, to_and_fro
from tests.benchmarks.timing import Row
from tests.ui.driver import settle


def rate(window, panel, regions):
    window.workspace.set_view(regions=regions)
    settle(window)
    slider = window.docks.panel("parameters").inspector.sliders[0].findChild(QSlider)
    start = slider.value()
    slider.setSliderDown(True)
    frames = frame_rate(panel.view.shown, lambda k: slider.setValue(start + 2 * to_and_fro(k, 50)), 1.2)
    # A frame that gave up on its regions would flatter the rate.
    assert ("regions" in str(getattr(panel.result.value, "plots", [panel.result.value])[0].title)) == (
        regions != "off"
    )
    slider.setValue(start)
    slider.setSliderDown(False)
    return frames


def run():
    normal = np.random.default_rng(0).normal
    shapes = ((2, 50, "relu"), (50, 50, "relu"), (50, 1, "identity"))
    network = Network.from_layers(
        [(normal(0, (2 / a) ** 0.5, (a, b)), normal(0, 0.5, b), f) for a, b, f in shapes]
    )
    link = int(network.groups[0].neurons[0]), int(network.groups[1].neurons[0])
    scene = Scene(None, ((-1.0, 1.0),) * 2, Model(network=network), View(selected_links=(link,)))
    with real_window() as window:
        window.workspace.open(Document(scene))
        for name, shown, other in (("2-D", "2d", "3d"), ("3-D", "3d", "2d")):
            window.arrange("depth")
            window.docks.reveal(shown)
            window.docks.dismiss(other)
            panel = window.docks.panel(shown)
            base = rate(window, panel, "off")
            for regions in ("slope", "layer"):
                own = rate(window, panel, regions)
                title = f"{name} drag of 2-50-50-1, regions by {regions} against none"
                yield Row(title, f"{own:.0f} fps", f"{base:.0f} fps", own / base, 0.5)
