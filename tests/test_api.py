import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import explorer
from explorer import InputError, Network

UNIT = [(0, 1)]
DOUBLE = Network.from_layers([([[2.0]], [0], "identity")])


def test_importing_loads_no_qt():
    heavy = "{'PySide6', 'pyqtgraph', 'OpenGL', 'matplotlib'}"
    script = f"import sys, explorer, explorer.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_towers_and_their_error():
    network = explorer.towers("x + y", UNIT * 2, np.int64(10), hard=True)
    assert network([[0.31, 0.58]]) == approx(0.9)
    assert explorer.max_error(network, "x + y", UNIT * 2) == approx(0.1)


def test_the_error_of_any_network_is_a_float():
    error = explorer.max_error(DOUBLE, "x^2", [(0, 2)])
    assert type(error) is float and error == approx(1)


def test_save_and_load(tmp_path):
    network, x = explorer.towers("x y", UNIT * 2, 5, form="textbook"), np.linspace(0, 1, 23)
    explorer.save(network, tmp_path / "a.nnx", target="x y", domain=UNIT * 2)
    explorer.save(explorer.load(tmp_path / "a.nnx"), str(tmp_path / "b.nnx"))
    document = explorer.load(tmp_path / "b.nnx")
    assert (document.network.on_grid(x, x) == network.on_grid(x, x)).all()
    assert (document.scene.target.text, document.scene.domain) == ("x y", ((0, 1), (0, 1)))


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        (explorer.towers, ("x", UNIT, 2.5), "whole number"),
        (explorer.towers, ("x", UNIT, 10**30), "1,000,000"),
        (explorer.towers, ("x", [(1, 0)], 2), "reversed"),
        (explorer.towers, ("x", None, 2), "domain"),
        (explorer.towers, ("x y", UNIT, 2), "2 inputs"),
        (explorer.towers, ("1/x", [(-1, 1)], 2), "x = 0"),
        (explorer.towers, (np.sin, UNIT, 2), "text"),
        (explorer.max_error, (DOUBLE, "tan(x)", [(0, 2)]), "1.57"),
        (explorer.max_error, (DOUBLE, "x, x", UNIT), "output"),
        (explorer.max_error, (DOUBLE, "x", UNIT * 2), "input"),
        (explorer.max_error, (DOUBLE, "x", None), "domain"),
        (explorer.max_error, ("x", "x", UNIT), "Network"),
        (explorer.save, (DOUBLE, None), "path"),
        (explorer.load, (None,), "path"),
        (explorer.load, ("no such file.nnx",), "Cannot open"),
    ],
)
def test_bad_input_is_named(call, arguments, message):
    with pytest.raises(InputError, match=message):
        call(*arguments)


def test_scaling_refuses_bad_input_before_any_work():
    document = explorer.lesson(5)
    for arguments, cause in [
        ((document.network,), "Expected a Document"),
        ((document, 0), "above zero"),
        ((document, 5, ["equal", "tall"]), "must be among"),
    ]:
        with pytest.raises(explorer.InputError, match=cause):
            explorer.scaling(*arguments)
    with pytest.raises(explorer.InputError, match="Expected a Scaling"):
        explorer.with_scaling(document, None)


def test_a_tabulated_activation_by_the_manuals_names():
    from explorer.network import activations, curves

    tent = activations.Activation.of(curves.Curve([0, 1, 2], [0, 4, 0]))
    network = explorer.Network.from_layers([([[1]], [0], tent)])
    assert network([[0.5], [1.75], [9]]).tolist() == [[2], [1], [0]]
