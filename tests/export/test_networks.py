"""Exporting the network itself, from the command line and from Python."""

import json
import os
import runpy
from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.errors import InputError
from explorer.exchange.onnx_writer.activations import SPELLED_OUT
from explorer.export import formats
from explorer.export.request import ExportRequest
from explorer.network.activations import Activation
from tests.exchange.networks import DENSE, assert_agrees, case
from tests.exchange.test_onnx_writer import run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line):
    return main(line.split())


def saved(name):
    network, domain, points = case(name)
    explorer.save(network, "a.nnx", domain=domain)
    return points, network(points)


@pytest.mark.parametrize("name", [*DENSE, "towers", "steep towers", "interpolant", "tent", "boolean by rows"])
def test_dense_networks_survive_a_round_trip(name):
    points, values = saved(name)
    assert command("export a.nnx -o net.onnx") == 0
    back = explorer.load("net.onnx").network
    assert back.parameter_count == case(name)[0].parameter_count
    assert_agrees(back(points), values)


def test_precision_is_judged_on_the_documents_domain():
    network, points = (
        explorer.Network.from_layers([([[1.0]], [0.0], "sine")]),
        1e4 + np.arange(9)[:, None] / 9,
    )
    explorer.export_figure(network, "net.onnx", domain=[(1e4, 1e4 + 1)])
    assert_agrees(run(Path("net.onnx").read_bytes(), points), np.sin(points))


def test_commands_take_models(capsys):
    saved("dense tanh")
    assert command("export a.nnx -o net.onnx") == command("report net.onnx --json") == 0
    assert json.loads(capsys.readouterr().out)["hidden_units"] == 11
    assert command("export net.onnx -o net.py --dialect keras") == 0
    assert "import keras" in Path("net.py").read_text()
    assert command("export net.onnx -o net.onnx") == 2
    saved("interpolant")
    assert command("export a.nnx -o net.onnx") == 0
    assert command("train net.onnx --target x --domain 0:1 --epochs 3 -o b.nnx") == 0
    assert explorer.load("b.nnx").network.hidden_units == case("interpolant")[0].hidden_units


def test_weights_beside_are_listed_and_replaced_with_their_script(capsys):
    for name in ("sealed towers", "textbook towers"):
        points, values = saved(name)
        assert command("export a.nnx -o net.py") == 0
        assert "net.npz" in capsys.readouterr().out
        assert_agrees(runpy.run_path("net.py")["net"](points), values)
    assert explorer.export_figure(explorer.load("a.nnx"), "net.py") == [Path("net.py"), Path("net.npz")]


@pytest.mark.parametrize("own", [["net.npz"], ["net.npz", "net.py"]])
def test_an_unrelated_file_beside_is_kept(own, capsys):
    saved("sealed towers")
    for name in own:
        Path(name).write_text("np.load('net.npz')")
    assert command("export a.nnx -o net.py") == 2
    assert ("a file of your own" if "net.py" in own else "would replace net.npz") in capsys.readouterr().err
    assert sorted(os.listdir()) == ["a.nnx", *own]
    assert all(Path(name).read_text() == "np.load('net.npz')" for name in own)


def test_cancelling_leaves_neither_file():
    saved("sealed towers")
    work = formats.export(explorer.load("a.nnx"), Path("net.py"), ExportRequest())
    next(work)
    work.close()
    assert os.listdir() == ["a.nnx"]


@pytest.mark.parametrize(("path", "dialect"), [("net.py", "jax"), ("net.onnx", "keras")])
def test_a_wrong_dialect_is_refused(path, dialect):
    with pytest.raises(InputError, match="dialect"):
        explorer.export_figure(case("tent")[0], path, dialect=dialect)


@pytest.mark.parametrize("name", SPELLED_OUT)
def test_spelled_out_activations_open_again(name):
    layers = [([[1, 1]], [1e-5, 0], Activation(name, 0.3)), ([[1e5], [-1e5]], [0], "identity")]
    network, points = explorer.Network.from_layers(layers), np.linspace(-3, 3, 61)[:, None]
    explorer.export_figure(network, "net.onnx")
    assert_agrees(explorer.load("net.onnx").network(points), network(points))
