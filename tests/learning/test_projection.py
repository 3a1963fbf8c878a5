"""Variable projection and Lawson's rule, against SciPy's solvers and networks that are known."""

import numpy as np
import pytest
from scipy.optimize import linprog

from explorer.learning.projection import LayerFitter
from explorer.work import finish

HIDDEN = np.array([[2.0, -1.0, 0.3], [-0.5, 3.0, -1.0], [1.5, 1.5, 0.8]])
OUTPUT = np.array([[0.5, -0.3, 0.4, 0.1], [0.2, 0.6, -0.5, 0.0]])
POINTS = np.random.default_rng(1).uniform(-1, 1, (2, 300))
UNITS = {"tanh": np.tanh, "relu": lambda z: z.clip(0)}


def activity(kind, hidden=HIDDEN):
    return np.vstack([UNITS[kind](hidden[:, :2] @ POINTS + hidden[:, 2:]), np.ones(POINTS.shape[1])])


def fitter_for(kind, tolerance, values):
    fitter = LayerFitter(kind, tolerance, np.random.default_rng(0))
    fitter.take(POINTS, values)
    return fitter


@pytest.mark.parametrize("tolerance", [1e-3, 1e-9], ids=["normal equations", "QR"])
@pytest.mark.parametrize("kind", UNITS)
def test_a_planted_network_is_found_from_nearby(kind, tolerance):
    fitter = fitter_for(kind, tolerance, OUTPUT @ activity(kind))
    start = HIDDEN + 0.2 * np.random.default_rng(2).normal(size=HIDDEN.shape)
    fit = finish(fitter.descend(fitter.solve(start), 20))
    assert fit.worst < tolerance / 100
    facing = fit.hidden / np.linalg.norm(fit.hidden, axis=1, keepdims=True)
    np.testing.assert_allclose(facing, HIDDEN / np.linalg.norm(HIDDEN, axis=1, keepdims=True), atol=1e-4)


@pytest.mark.parametrize("tolerance", [1e-3, 1e-9])
def test_output_weights_are_those_of_least_squares(tolerance):
    values = np.array([np.sin(POINTS[0] * POINTS[1]), POINTS[0] ** 2])
    expected = np.linalg.lstsq(activity("tanh").T, values.T)[0].T
    np.testing.assert_allclose(
        fitter_for("tanh", tolerance, values).solve(HIDDEN).output, expected, atol=1e-7
    )


def test_levelling_does_as_well_as_a_linear_program_on_the_output_weights():
    values = np.sin(2 * POINTS[:1]) * POINTS[1:]
    fitter = fitter_for("tanh", 1e-2, values)
    fit = finish(fitter.descend(fitter.solve(HIDDEN), 200))
    rows, ones = activity("tanh", fit.hidden).T, np.ones((POINTS.shape[1], 1))
    limits = np.block([[rows, -ones], [-rows, -ones]]), np.append(values, -values)
    least = linprog([0, 0, 0, 0, 1], *limits, bounds=(None, None)).fun
    assert fit.worst > 1.2 * least
    assert finish(fitter.level(fit, least, 100)).worst <= least


def test_the_idle_unit_is_dropped_first():
    fitter = fitter_for("tanh", 1e-3, OUTPUT @ activity("tanh"))
    fit = fitter.solve(np.insert(HIDDEN, 1, [4.0, 0.0, 2.0], axis=0))
    np.testing.assert_array_equal(fitter.drop_unit(fit).hidden, HIDDEN)
