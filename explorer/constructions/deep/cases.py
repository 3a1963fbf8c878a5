"""Proves how closely the two cases of an `if` meet, so that ReLUs can switch between them.

With a margin t that is positive where the condition holds, if(t > 0, p, q) is p clipped to q ± L·relu(t),
provided that |p − q| ≤ L·t there. The slope L is found here.
"""

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.constructions.deep.rewriting import halve_boxes
from explorer.enclosures import Enclosure, mean_value, minus, times
from explorer.targets.program import Program

MOST_BOXES, MOST_HALVINGS = 60_000, 200


def gate_slope(program: Program, domain: Domain, tolerance: float) -> float | None:
    """A proven L with |gap| ≤ tolerance + L·margin wherever margin ≥ 0, or None if none is found.

    The program's two outputs are the margin and the gap.
    """
    whole = program.enclose(*np.array(domain, float).T[:, None])
    across = np.flatnonzero(abs(whole.least_slope[0, 0]) + abs(whole.most_slope[0, 0])).tolist()
    # Halving only the margin's inputs takes far fewer boxes, where it is enough.
    tries = (_search(program, domain, axes, tolerance) for axes in (across, program.axes) if axes)
    return next((slope for slope in tries if slope is not None), None)


def _search(program: Program, domain: Domain, axes: list[int], tolerance: float) -> float | None:
    """Halves the boxes along each of the axes in turn, until each box has a slope."""
    (low, high), steepest = np.array(domain, float).T[:, None], 0.0
    for halving in range(MOST_HALVINGS):
        low, high = halve_boxes(low, high, axes[halving % len(axes)])
        slopes = _slopes_needed(program, low, high, tolerance)
        settled = np.isfinite(slopes)
        low, high, steepest = low[~settled], high[~settled], slopes[settled].max(initial=steepest)
        if not len(low):
            return float(steepest) * (1 + 1e-9)
        if len(low) > MOST_BOXES:
            break
    return None


def _slopes_needed(program: Program, low: Floats, high: Floats, tolerance: float) -> Floats:
    box = program.enclose(low, high)
    least, most, gap = box.low[:, 0], box.high[:, 0], np.maximum(-box.low[:, 1], box.high[:, 1])
    # A box that nearly touches the border would ask for a needlessly steep slope.
    apart = np.where(least > most / 4, (gap - tolerance) / least, np.inf)
    ratio, rest = _gap_as_multiple(program, box, low, high)
    alike = np.where(rest <= tolerance, abs(ratio), np.inf)
    return np.where((most < 0) | (gap <= tolerance), 0, np.fmin(apart, alike))


def _gap_as_multiple(program: Program, box: Enclosure, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """On each box, a ratio k and a bound on |gap − k·margin|, which shrinks as the square of the box."""
    centre = low / 2 + high / 2
    values, slopes = program.bounds(centre, centre), (box.least_slope, box.most_slope)
    margin, gap = (slopes[0] + slopes[1]).swapaxes(0, 1)
    ratio = (gap * margin).sum(axis=1) / (margin**2).sum(axis=1)

    def rest(ends: tuple[Floats, Floats], k: Floats) -> tuple[Floats, Floats]:
        return minus((ends[0][:, 1:], ends[1][:, 1:]), times((k, k), (ends[0][:, :1], ends[1][:, :1])))

    offsets = minus((low, high), (centre, centre))
    ends = mean_value(rest(values, ratio[:, None]), rest(slopes, ratio[:, None, None]), offsets)
    return ratio, np.maximum(-ends[0], ends[1])[:, 0]
