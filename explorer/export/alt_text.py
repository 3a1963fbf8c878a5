"""Says in words what a step's figure shows, for those who cannot see it."""

from collections.abc import Iterator, Sequence

from explorer.document.document import Step
from explorer.document.scene import Scene
from explorer.engine.sweeps import Sweep
from explorer.export.slides import panels_of
from explorer.figures.marks import Figure, Plot, Plots, Space, Spaces
from explorer.targets.formula import Formula
from explorer.topics.registry import VIEWS
from explorer.words import counted

MOST_PLOTS = 4
"""A longer list would be tedious to hear."""


def alt_text(step: Step, panels: Sequence[str], drawn: Sequence[Figure]) -> str:
    """Names the panels, each scene's network and target, and what is plotted against what."""
    views = ", ".join(VIEWS[name].title for name in panels or panels_of(step))
    scenes = ", beside ".join(map(_describe_scene, (step.scene, *(each.scene for each in step.beside))))
    plots = list(dict.fromkeys(_describe_plot(plot) for figure in drawn for plot in _plots(figure)))
    return " ".join([f"{views}: {scenes}.", *filter(None, plots[:MOST_PLOTS])])


def describe_sweep(sweep: Sweep) -> str:
    return f"It is animated from {sweep.caption(sweep.values[0])} to {sweep.caption(sweep.values[-1])}."


def _describe_scene(scene: Scene) -> str:
    network = scene.network
    size = f"{counted(network.inputs, 'input')} and {counted(network.hidden_units, 'hidden neuron')}"
    target = f", with the target {scene.target.text}" if isinstance(scene.target, Formula) else ""
    return f"a network of {size}{target}"


def _plots(figure: Figure) -> Iterator[Plot | Space]:
    match figure:
        case Plots(parts) | Spaces(parts):
            yield from parts
        case Space():
            yield figure


def _describe_plot(plot: Plot | Space) -> str:
    x, y = plot.x.label, plot.y.label
    over = isinstance(plot, Space) or plot.scale
    axes = (f"over {x} and {y}" if over else f"of {y} against {x}") if x and y else ""
    legend = ", ".join(dict.fromkeys(filter(None, (getattr(mark, "label", "") for mark in plot.marks))))
    parts = plot.title and f"“{plot.title}”", axes, legend and f"shows {legend}"
    kind = "A 3-D plot" if isinstance(plot, Space) else "A plot"
    return f"{kind} {' '.join(filter(None, parts))}." if any(parts) else ""
