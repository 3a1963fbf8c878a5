"""Says in words what a step's figure shows, for those who cannot see it."""

from collections.abc import Iterator, Sequence

from explorer.document.document import Step
from explorer.document.scene import Scene
from explorer.engine.sweeps import Sweep
from explorer.export.slides import panels_of
from explorer.figures.marks import Figure, Image, Plot, Plots, Space, Spaces
from explorer.figures.text.unicode_maths import iter_styled_spans
from explorer.targets.formula import Formula
from explorer.topics.registry import VIEWS
from explorer.words import counted

MOST_PLOTS = 4
"""A longer list would be tedious to hear."""


def alt_text(step: Step, panels: Sequence[str], drawn: Sequence[Figure]) -> str:
    """Names the panels, each scene's network and target, and what is plotted against what."""
    panels = panels or panels_of(step)
    views = ", ".join(VIEWS[name].title for name in panels)
    labelled = [(step.scene, step.label), *((each.scene, each.label) for each in step.beside)]
    scenes = ", beside ".join(_describe_scene(*each, panels) for each in labelled)
    plots = list(dict.fromkeys(_describe_plot(plot) for figure in drawn for plot in _plots(figure)))
    return " ".join([f"{views}: {scenes}.", *filter(None, plots[:MOST_PLOTS])])


def describe_sweep(sweep: Sweep) -> str:
    return f"It is animated from {sweep.caption(sweep.values[0])} to {sweep.caption(sweep.values[-1])}."


def _describe_scene(scene: Scene, label: str, panels: Sequence[str]) -> str:
    network = scene.network
    size = f"{counted(network.inputs, 'input')} and {counted(network.hidden_units, 'hidden neuron')}"
    target = f", with the target {scene.target.text}" if isinstance(scene.target, Formula) else ""
    name = f"{_quote(label)}, " if label else ""
    shown = (each for each in scene.annotations if any(scene.shows(each, view) for view in panels))
    notes = ", ".join(_quote(each.text) for each in shown if each.text)
    return f"{name}a network of {size}{target}{notes and f', marked {notes}'}"


def _quote(markup: str) -> str:
    return f"“{''.join(span.text for span in iter_styled_spans(markup))}”"


def _plots(figure: Figure) -> Iterator[Plot | Space]:
    match figure:
        case Plots(parts) | Spaces(parts):
            yield from parts
        case Space():
            yield figure


def _describe_plot(plot: Plot | Space) -> str:
    x, y = plot.x.label, plot.y.label
    over = isinstance(plot, Space) or plot.scale or any(type(mark) is Image for mark in plot.marks)
    axes = (f"over {x} and {y}" if over else f"of {y} against {x}") if x and y else ""
    legend = ", ".join(dict.fromkeys(filter(None, (getattr(mark, "label", "") for mark in plot.marks))))
    parts = plot.title and f"“{plot.title}”", axes, legend and f"shows {legend}"
    kind = "A 3-D plot" if isinstance(plot, Space) else "A plot"
    return f"{kind} {' '.join(filter(None, parts))}." if any(parts) else ""
