import numpy as np
import pytest
from scipy.optimize import minimize

from explorer.constructions.neuron import best_neuron
from explorer.targets.sets import SETS, oil_survey


@pytest.mark.parametrize("title", SETS)
def test_a_set_is_seeded_and_its_points_stray_in_proportion_to_the_noise(title):
    draw = SETS[title]
    clean, some, more = (draw(noise, 3).points for noise in (0, 0.1, 0.2))
    assert np.allclose(more - clean, 2 * (some - clean)) and (some != clean).all()
    assert not np.allclose(draw(0.1, 4).points, some)
    assert draw().title == title and draw().values.mean() == 0.5


def test_no_sigmoid_neuron_has_less_cross_entropy_than_the_best():
    data = oil_survey()
    y, x = data.values[:, 0], (data.points - data.points.mean(axis=0)) / data.points.std(axis=0)
    least = minimize(lambda w: np.logaddexp(0, (1 - 2 * y) * (x @ w[:2] + w[2])).mean(), np.zeros(3)).fun
    p = best_neuron(data)(data.points)[:, 0]
    assert -np.log(np.where(y, p, 1 - p)).mean() == pytest.approx(least, abs=1e-5)
