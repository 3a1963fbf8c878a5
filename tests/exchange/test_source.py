import ast
from io import BytesIO

import numpy as np
import pytest

from explorer.constructions.towers import Towers
from explorer.errors import InputError
from explorer.exchange.source import SPELLINGS, source
from explorer.network.edits import EMPTY
from explorer.network.network import Network
from tests.exchange.networks import NETWORKS, SQUARE, assert_agrees, built, case
from tests.exchange.running import CORNERS, LINE, loaded
from tests.systems import WINDOWS


@pytest.mark.parametrize("name", NETWORKS)
def test_numpy_source_agrees_with_the_engine(name, tmp_path):
    network, _, points = case(name)
    assert_agrees(loaded(network, "numpy", tmp_path)(points), network(points))
    for dialect in SPELLINGS:
        ast.parse(source(network, dialect).text)


@pytest.mark.parametrize("name", CORNERS)
def test_corners(name, tmp_path):
    assert_agrees(loaded(CORNERS[name], "numpy", tmp_path)(LINE), CORNERS[name](LINE), 1e-14)


def test_a_plain_network_is_short_and_has_only_its_own_helpers():
    network = Network.from_layers([([[0.1, 1 / 3]], [1e-300, 0], "relu"), ([[1], [2]], [0], "identity")])
    code = source(network)
    assert not code.beside and len(code.text.splitlines()) < 20
    functions = [each.name for each in ast.parse(code.text).body if isinstance(each, ast.FunctionDef)]
    assert functions == ["relu", "net"]
    assert "[[0.1, 0.3333333333333333]]" in code.text and "1e-300" in code.text
    assert "nn.Sequential" in source(network, "pytorch").text
    assert "keras.Sequential" in source(network, "keras").text


def test_towers_stay_sparse():
    network, _ = built(Towers(100), SQUARE)
    code = source(network)
    arrays = np.load(BytesIO(code.beside["net.npz"]), allow_pickle=False)
    assert sum(array.size for array in arrays.values()) < 3 * network.parameter_count
    assert len(code.text) < 1500


@pytest.mark.parametrize("stem", ['a"b\n', "a\\", "'''\"\"\"", "{x} é 🙂", "math.ops."])
def test_a_file_name_stays_text(stem, tmp_path):
    network, _, points = case("sealed towers")
    code = source(network, stem=stem)
    constants = [node.value for node in ast.walk(ast.parse(code.text)) if isinstance(node, ast.Constant)]
    assert list(code.beside) == [f"{stem}.npz"] and f"{stem}.npz" in constants
    if not (WINDOWS and {'"', "\\"} & set(stem)):  # No file can have such a name there.
        assert_agrees(loaded(network, "numpy", tmp_path, stem)(points), network(points))


def test_refusals(monkeypatch):
    with pytest.raises(InputError, match="an output"):
        source(EMPTY)
    with pytest.raises(InputError, match="'jax'"):
        source(CORNERS["no links"], "jax")
    monkeypatch.delitem(SPELLINGS["keras"].helpers, "step")
    with pytest.raises(InputError, match=r"'step'.*Keras"):
        source(CORNERS["a step at zero"], "keras")
