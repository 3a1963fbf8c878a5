"""Shallow ReLU networks of one input. Sorted joints and running sums give the line on every piece."""

from dataclasses import dataclass

import numpy as np

from explorer.analysis.proof.strips import BoxBounds, Strip, frame
from explorer.arrays import Domain, Floats
from explorer.network.envelopes import EPS
from explorer.network.groups import Group, dense
from explorer.network.network import Network


@dataclass(frozen=True)
class Hinges:
    edges: Floats
    joints: Floats
    lines: Floats
    """Shape (2, joints + 1, outputs): the slope and the offset before each joint, and after the last."""
    doubts: Floats
    """The rounding errors of `lines`."""
    cost: float = 200

    def boxes(self) -> BoxBounds:
        return self.edges[:-1, None], self.edges[1:, None]

    def enclose(self, low: Floats, high: Floats) -> Strip:
        """Encloses the outputs. No box has a joint inside it."""
        centre, radius = frame(low, high)
        piece = self.joints.searchsorted(low[:, 0], "right")
        (slope, offset), doubts = self.lines[:, piece], self.doubts[:, piece]
        value, rise = slope * centre + offset, slope * radius
        slack = doubts[0] * np.maximum(-low, high) + doubts[1]
        reach = np.abs(rise) + 2 * slack
        return Strip(value, rise[None], slack, value - reach, value + reach)


def hinges(network: Network, domain: Domain) -> Hinges | None:
    inputs, *hidden, last = network.groups
    if inputs.size != 1 or last.size != network.outputs or last.role != "output":
        return None
    if last.activation.name != "identity" or not all(_is_hinge(group, inputs) for group in hidden):
        return None
    # Each unit is left·(wx + b) where wx + b < 0, and wx + b elsewhere. The first stands for the biases.
    units, outgoing = [np.array([[0.0], [1.0], [1.0]])], [last.bias[None]]
    groups = {group.id: group for group in hidden}
    for link in last.links:
        if group := groups.get(link.source):
            left = group.activation.left_slope
            units.append(np.array([dense(group.links[0].weights)[0], group.bias, np.full(group.size, left)]))
        else:
            units.append(np.array([[1.0], [0.0], [1.0]]))
        outgoing.append(dense(link.weights))
    (w, b, lefts), ((low, high),) = np.concatenate(units, axis=1), domain
    terms = np.array([w, b])[..., None] * np.concatenate(outgoing)
    joints = np.where(w == 0, np.inf, -b / w)
    on = np.where(w == 0, b > 0, w < 0)
    before, after = np.where(on, 1, lefts)[:, None], np.where(on, lefts, 1)[:, None]
    order = np.argsort(joints, kind="stable")
    # A piece's line sums the units on its left and those on its right, each from its own end. So a steep unit
    # leaves no rounding on the side where it is off.
    passed, passed_doubt = _running((terms * after)[:, order])
    ahead, ahead_doubt = (each[:, ::-1] for each in _running((terms * before)[:, order[::-1]]))
    doubts = passed_doubt + ahead_doubt
    # A joint's place errs by a share of itself, which moves the output by a share of the unit's offset.
    doubts[1] += 16 * EPS * (np.abs(terms[1]) * (1 + np.abs(lefts))[:, None]).sum(axis=0)
    edges = np.union1d(np.linspace(low, high, 257), joints[(low < joints) & (joints < high)])
    return Hinges(edges, joints[order], passed + ahead, doubts)


def _running(terms: Floats) -> tuple[Floats, Floats]:
    """The sums of the first 0, 1, 2… terms along axis 1, and their rounding errors.

    An addition errs by a share of its result, and a product by a share of its term.
    """
    terms = np.pad(terms, [(0, 0), (1, 0), (0, 0)])
    sums = np.cumsum(terms, axis=1)
    return sums, EPS * np.cumsum(np.abs(sums) + (16 + terms.shape[1] ** 0.5) * np.abs(terms), axis=1)


def _is_hinge(group: Group, inputs: Group) -> bool:
    straight = group.role == "hidden" and group.activation.spec.straight
    return straight and [link.source for link in group.links] == [inputs.id]
