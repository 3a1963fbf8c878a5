import numpy as np
import pytest
from scipy import sparse

from explorer.errors import InputError
from explorer.network.network import Network

LAYER = (np.ones((2, 3)), np.zeros(3), "tanh")


def test_counts():
    network = Network.from_layers([([[1, 1]], [0, -1], "step"), ([[1], [-1]], [0], "identity")])
    assert (network.inputs, network.hidden_units, network.outputs, network.parameter_count) == (1, 2, 1, 7)
    assert network([[-1], [0], [0.5], [1]]).tolist() == [[0], [1], [1], [0]]


def test_hidden_layers_are_counted_along_paths_from_an_input_to_an_output():
    dense = [(np.ones((2, 2)), [0, 0], "relu")] * 3
    assert Network.from_layers([(np.ones((2, 1)), [0], "identity")]).hidden_layers == 0
    assert Network.from_layers([*dense, (np.zeros((2, 1)), [0], "identity")]).hidden_layers == 3
    # The second layer's first unit is fed but feeds nothing, and its second is fed by nothing.
    first, last = sparse.csc_array([[1.0, 0], [1, 0]]), sparse.csc_array([[0.0], [1]])
    cut = Network.from_layers([dense[0], (first, [0, 0], "relu"), (last, [0], "identity")])
    assert cut.hidden_layers == 0


def test_a_stored_zero_is_a_parameter_and_a_missing_link_is_not():
    weights = sparse.coo_array(([0.0, 2.0], ([0, 1], [0, 1])), (2, 2))
    assert Network.from_layers([(weights, [0, 0], "relu")]).parameter_count == 4


@pytest.mark.parametrize("form", [np.array, sparse.csc_array, sparse.csr_matrix])
def test_the_callers_arrays_stay_their_own(form):
    weights, bias, points = form([[2.0]]), np.array([1.0]), np.array([[3.0]])
    network = Network.from_layers([(weights, bias, "identity")])
    (weights.data if sparse.issparse(weights) else weights)[:] = 0
    bias[:] = 0
    assert network(points).tolist() == [[7]]
    assert points.tolist() == [[3]]


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        ([], "at least one"),
        ([LAYER[:2]], "must be a tuple"),
        ([LAYER, LAYER], "Layer 2: W has 2 rows"),
        ([(np.ones(3), np.zeros(3), "tanh")], "shape"),
        ([(np.ones((2, 3)), np.zeros(2), "tanh")], "3 biases"),
        ([([[np.nan]], [0], "tanh")], "finite"),
        ([([[1j]], [0], "tanh")], "complex"),
        ([([[1], [1, 2]], [0], "tanh")], "rectangular"),
        ([([[1]], [0], "swish")], "Unknown activation"),
    ],
)
def test_bad_layers_are_refused(layers, cause):
    with pytest.raises(InputError, match=cause):
        Network.from_layers(layers)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda network: network([1, 2]), r"shape \(n, 2\)"),
        (lambda network: network([[1, np.inf]]), "finite"),
        (lambda network: network([["a", "b"]]), "real numbers"),
        (lambda network: network.on_grid([1]), "one axis per input"),
        (lambda network: network.on_grid([[1]], [1]), "flat list"),
        (lambda network: network.unit_values([9], [0], [0]), "no neuron with id 9"),
        (lambda network: network.unit_values([0.5], [0], [0]), "whole numbers"),
    ],
)
def test_bad_calls_are_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call(Network.from_layers([LAYER]))
