import numpy as np
import pytest

from explorer.analysis.scores import labels
from explorer.constructions.cells import cell_means
from explorer.constructions.towers import Towers
from explorer.errors import InputError
from explorer.targets.data import Data

SQUARE = ((0.0, 1.0), (0.0, 1.0))


def test_a_height_is_the_mean_of_its_rows_or_of_the_nearest_cell_with_some():
    x = np.array([[0.0], [0.5], [5.0], [4.2], [7.0]])
    data = Data(x, np.array([[1.0], [3], [10], [20], [999]]), ("x",))
    network = Towers(5, hard=True).build(data, ((0.0, 5.0),))
    assert network(np.array([[0.5], [1.5], [3.5], [4.5]])).ravel().tolist() == [2, 2, 15, 15]


def test_two_inputs_agree_with_a_search_of_every_cell():
    random, count = np.random.default_rng(0), 9
    points, values = random.random((60, 2)), random.normal(size=(60, 2))
    means, cells = cell_means(Data(points, values, ("x", "y")), SQUARE, count), np.floor(points * count)
    for cell in np.ndindex(count, count):
        away = np.hypot(*(cells - cell).T)
        nearest = [values[(cells == near).all(axis=1)].mean(axis=0) for near in cells[away == away.min()]]
        assert any(np.allclose(means[cell], mean) for mean in nearest)


@pytest.mark.parametrize("sigmoid", [False, True])
def test_towers_tell_three_classes_apart(sigmoid):
    points = np.array([[0.1, 0.1], [0.9, 0.2], [0.4, 0.9]])
    data = Data(points, np.eye(3), ("x", "y"), ("a", "b", "c"))
    assert labels(Towers(4, sigmoid_output=sigmoid).build(data, SQUARE)(points)).tolist() == [0, 1, 2]


def test_no_rows_give_flat_towers_and_three_inputs_are_refused():
    assert not cell_means(Data(np.empty((0, 2)), np.empty((0, 1)), ("x", "y")), SQUARE, 3).any()
    with pytest.raises(InputError, match="3 input"):
        Towers().build(Data(np.ones((1, 3)), np.ones((1, 1)), ("x", "y", "z")), SQUARE)
