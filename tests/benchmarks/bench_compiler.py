"""Compiling a formula: while ε is dragged in the real window, and at ten times the size."""

from PySide6.QtWidgets import QSlider

from explorer.constructions.deep import Deep
from explorer.constructions.deep.compiler import _analysed, compile_formula
from explorer.constructions.towers import Towers
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.formula import Formula
from tests.benchmarks.dragging import frame_rate, real_window, to_and_fro
from tests.benchmarks.timing import Row, growth_rows
from tests.ui.driver import find, settle

UNIT = (0.0, 1.0)
EXAMPLES = {
    "xy": ("x y", 2, 1e-6),
    "sin 3x": ("sin(3x)", 1, 1e-8),
    "the product of 12 inputs": (" ".join(f"x{k}" for k in range(1, 13)), 12, 1e-4),
}


def drag_rate(window, scene, name):
    window.workspace.open(Document(scene))
    window.arrange("deep")
    settle(window)
    slider, panel = find(window, name, QSlider), window.docks.panel("2d" if len(scene.axes) == 1 else "3d")
    start = slider.value()
    slider.setSliderDown(True)
    rate = frame_rate(panel.view.shown, lambda k: slider.setValue(start + 4 * to_and_fro(k, 25)))
    slider.setSliderDown(False)
    settle(window)
    return rate


def compiled(formula):
    compile_formula.cache_clear()
    _analysed.cache_clear()
    return Deep(1e-6).build(Formula(formula), (UNIT,)).hidden_units


def run():
    with real_window() as window:
        for name, (formula, inputs, error) in EXAMPLES.items():
            ours = drag_rate(window, Scene(Formula(formula), (UNIT,) * inputs, Model(Deep(error))), "Error ε")
            few = Scene(Formula("x y" if inputs > 1 else "x"), (UNIT,) * min(inputs, 2), Model(Towers(4)))
            peer = drag_rate(window, few, "Steepness")
            job = f"Dragging ε for {name} at {error:g}, against a drag of a few towers"
            yield Row(job, f"{ours:.0f} fps", f"{peer:.0f} fps", ours / peer, 0)
    yield from growth_rows("A compiled formula's neurons", compiled, "sin(40x)", "sin(400x)")
