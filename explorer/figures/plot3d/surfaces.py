"""The 3-D plot: the network's surface, with the target as a net of wires over it."""

from functools import lru_cache

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.figures.context import PlotContext, covering_range, extent
from explorer.figures.facets import faceted, facets_of
from explorer.figures.marks import Axis, Curve, Mark, Points, Polygons, Space, Surface, strokes
from explorer.figures.plot2d.maps import outline
from explorer.figures.selection import Overlay, empty_plot_hint, overlays
from explorer.figures.slices import SlicedTarget

WIRES = 13
POINTS_PER_WIRE = 97


def shown_overlay(context: PlotContext) -> Overlay | None:
    """The selection, or else the output, if there is one."""
    if selection := overlays(context):
        return selection[0 if context.scene.view.before_activation else -1]
    if not context.network.outputs:
        return None
    return Overlay("", context.quantity, lambda xs, ys: context.sliced.on_grid(xs, ys)[..., context.output])


def surfaces(context: PlotContext, xs: Floats, ys: Floats, z: Floats | None) -> Space:
    """Draws the 3-D plot. `z` holds the values of `shown_overlay`."""
    scene, theme, overlay = context.scene, context.theme, shown_overlay(context)
    title = overlay.title if overlay else ""
    target = None if title else context.target
    ink = theme.ink + ("90" if facets_of(context) is None else "40")  # Faint, or it would hide triangles.
    wires = _wires(target, scene.window, max(context.output, 0), ink) if target else None
    wanted = (None if title else context.sample_range) if wires is None else extent(wires.points[:, 2])
    wanted = wanted if title else context.with_other_slices(wanted)
    reached = (wanted or (0, 0)) if z is None else extent(z)
    known = () if wires is None else (wires.points[:, 2],)
    heights = (
        covering_range(wanted, reached) if title else context.value_range("3d", "z", wanted, reached, *known)
    )
    scale = None if z is None else theme.scale(*heights) if title else context.colours(heights)
    marks: list[Mark] = []
    if scale and z is not None:
        surface = Surface(xs, ys, z, scale, "" if title else "network")
        marks += [surface] if title or scene.view.regions != "off" else faceted(context, surface)
    if wires is not None and scene.view.show_target:
        marks.append(wires)
    if overlay:
        marks += _rings(context, overlay)
    if overlay and not title and (box := context.picked_footprint):
        top = overlay.values(*([sum(side) / 2] for side in box))[0, 0]
        rim = np.column_stack([outline(box), np.full(5, top + 0.004 * (heights[1] - heights[0]))])
        marks += [Polygons(rim[None, :4], theme.lit + "a0"), Curve(rim, theme.lit, 2.5)]
    axes = context.axis(0), context.axis(1), Axis(overlay.brief if overlay else context.quantity, heights)
    cut = context.has_outliers and not title
    return Space(tuple(marks), *axes, scene.view.camera, title or empty_plot_hint(context), scale, cut=cut)


def _rings(context: PlotContext, overlay: Overlay) -> list[Mark]:
    error, theme, ((left, right), (near, far)) = context.error, context.theme, context.scene.window
    worst = context.worst if error and error.output == context.output and not overlay.title else None
    marks: list[Mark] = []
    for at, colour, label in ((worst, theme.alert, "worst error"), (context.probe, theme.ink, "probe")):
        if at and left <= at[0] <= right and near <= at[1] <= far:
            height = overlay.values(np.array(at[:1]), np.array(at[1:]))[0, 0]
            marks.append(Points(np.array([[*at, height]]), colour, 13, "ring", label))
    return marks


@lru_cache(maxsize=2)
def _wires(target: SlicedTarget, window: Domain, output: int, ink: str) -> Curve:
    """The target as a net of wires. It is cached, so that a renderer can keep its work on the mark."""
    families = []
    for across in (0, 1):
        axes = [np.linspace(*window[k], WIRES if k == across else POINTS_PER_WIRE) for k in (0, 1)]
        z = target.on_grid(*axes)[..., output]
        points = np.stack([*np.meshgrid(*axes, indexing="ij"), np.where(np.isfinite(z), z, np.nan)], axis=-1)
        families.append(strokes(points.swapaxes(0, across)))
    return Curve(np.concatenate(families), ink, 1.2, label="target")
