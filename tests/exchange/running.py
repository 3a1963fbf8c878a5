"""Runs generated source from its files, and the networks that only source code finds hard."""

import runpy

import numpy as np

from explorer.exchange.source import source
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.network.groups import Group, Link
from explorer.network.network import Network

LINE = np.linspace(-3, 3, 25)[:, None]


def loaded(network, dialect, folder, stem="net"):
    code = source(network, dialect, stem)
    for name, data in {f"{stem}.py": code.text.encode(), **code.beside}.items():
        (folder / name).write_bytes(data)
    return runpy.run_path(str(folder / f"{stem}.py"))["net"]


def _fed(number, neurons, activation, role="output"):
    link = Link(0, np.arange(1.0, len(neurons) + 1)[None])
    return Group(number, np.array(neurons), np.full(len(neurons), -0.5), activation, (link,), role)


_INPUT = Group(0, np.array([0]), np.zeros(1), role="input")
_ONE_KNOT = ActivationCurve([1], [2]), ActivationCurve([1], [3], [5])
CORNERS = {
    "a step at zero": Network([_INPUT, _fed(1, [1, 2], Activation("step"))]),
    "interleaved outputs": Network(
        [_INPUT, _fed(1, [2, 4], Activation("tanh")), _fed(2, [3], Activation("relu"))]
    ),
    "one knot": Network([_INPUT, *(_fed(n, [n], Activation.of(c)) for n, c in enumerate(_ONE_KNOT, 1))]),
    "no links": Network([_INPUT, Group(1, np.array([1]), np.ones(1), role="output")]),
    "a lift with a factor": Network(
        [
            _INPUT,
            Group(
                1, np.array([1, 2]), np.array([-2.0, 3]), links=(Link(0, np.array([[2.0, 0]])),), role="lift"
            ),
            Group(2, np.array([3]), np.zeros(1), links=(Link(1, np.ones((2, 1))),), role="output"),
        ]
    ),
}
"""To be evaluated on LINE, which has points where the steps' sums are exactly zero."""
