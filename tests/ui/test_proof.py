"""The Error dock says whether its figure is proven or sampled."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLabel
from pytest import approx

from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.marks import Points
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.ui.panels.error import ErrorPanel
from tests.ui.driver import enter, find, settle, wait_for


def verdict(window):
    panel = window.findChild(ErrorPanel)
    wait_for(lambda: "not yet" not in panel.verdict.text())
    settle(window)
    return panel.verdict.text()


def show(window, text, domain, layers):
    window.workspace.open(Document(Scene(Formula(text), domain, Model(network=Network.from_layers(layers)))))
    settle(window)


def test_a_spike_that_samples_miss_moves_the_figure_and_the_marker(window):
    show(window, "x/1000", ((-1000.0, 777.0),), [([[0.0]], [0], "identity")])
    assert verdict(window) == "Proven: ≤ 1.01 everywhere" and find(window, "Worst error").text() == "1"
    enter(window, "Formula", "x/1000 + 3exp(-(10000(x-0.3137))^2)")
    assert verdict(window).startswith("Proven: ≤ 3.0")
    assert float(find(window, "Worst error").text()) == approx(3, rel=0.011)
    assert window.findChild(ErrorPanel).place.text() == "○ at x = 0.3137"
    marks = window.docks.panel("2d").result.value.plots[-1].marks
    places = [mark.points[:, 0].tolist() for mark in marks if isinstance(mark, Points)]
    assert approx([0.3137], abs=1e-4) in places


def test_a_loose_bound_says_what_is_proven_and_why_no_more(window):
    show(window, "step(sqrt(x) - 0.5)", ((0.0, 1.0),), [([[4.0]], [-1], "step")])
    assert verdict(window).startswith("Proven: the worst error is between 0 and 1.01.")
    assert "jump near x = 0.25" in verdict(window)
    label = window.findChild(ErrorPanel).verdict
    assert label.height() >= label.heightForWidth(label.width())


def test_the_longest_verdict_covers_no_figure(window):
    window.arrange("depth")
    verdict(window)
    panel = window.findChild(ErrorPanel)
    panel.verdict.setText("Proven: the worst error is between 0.406 and 1.01. The target may jump. " * 2)
    label, below = panel.verdict, panel.figures["Hidden neurons"]
    wait_for(lambda: label.heightForWidth(label.width()) <= label.height() < below.y() - label.y())
    assert panel.picture().deviceIndependentSize().height() > below.geometry().bottom()


def test_a_drag_waits_for_no_proof(window):
    show(window, "x", ((0.0, 1.0),), [([[0.0]], [0], "identity")])
    workspace = window.workspace
    window.docks.panel("error").refresh()  # A request just before the drag must not make it wait.
    workspace.extend_edit(replace(workspace.scene, target=Formula("2x")), "drag", live=True)
    workspace._rest.stop()  # The hand never pauses.
    wait_for(lambda: find(window, "Worst error").text() == "≈ 2" and workspace.worker.idle)
    assert workspace.live and workspace.error_search.proof is None
    assert window.findChild(ErrorPanel).verdict.text() == "Sampled, not yet proven"
    workspace.end_gesture()
    assert verdict(window).startswith("Proven: ≤ 2.0")


def test_the_uncertainty_is_shown_for_three_inputs(window):
    show(window, "x y z", ((0.0, 1.0),) * 3, [([[0.0]] * 3, [0], "identity")])
    assert verdict(window).startswith("Proven: ≤ 1.0")
    (heading,) = [
        each.text() for each in window.docks.panel("error").findChildren(QLabel) if "RMS" in each.text()
    ]
    share = float(heading.removeprefix("RMS error ± ").removesuffix("%")) / 100
    assert 0 < share < 0.02 and float(find(window, "RMS error").text()) == approx(27**-0.5, rel=0.005)
