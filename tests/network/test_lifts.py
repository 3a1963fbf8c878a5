"""Lifts, against the same layers applied by hand to products made by NumPy."""

import numpy as np
import pytest
from msgspec.structs import replace

import explorer
from explorer.document import building, clipboard, tuning, wiring
from explorer.document.document import blank_document
from explorer.engine.inspection import selection_knobs
from explorer.errors import InputError
from explorer.figures.names import missing_lifts, neuron_names
from explorer.figures.slices import slice_network
from explorer.figures.text.equations import system
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.targets.sets import rings

RULES = {
    "step": lambda z: 1.0 * (z >= 0),
    "tanh": np.tanh,
    "relu": lambda z: z.clip(0),
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
}


def lifted(inputs, pairs, units, name, steps=0):
    """A network, and its oracle. `steps` more units along the first input feed the layer too."""
    random = np.random.default_rng(inputs + units)
    network, raw = edits.add_neurons(edits.EMPTY, inputs, "input")
    network, lifts = edits.add_lifts(network, pairs)
    places = random.normal(size=steps)
    network, walls = edits.add_neurons(network, steps, "hidden", Activation("tanh"), places)
    network = edits.connect(network, raw[0], walls, 3.0)
    sources = np.concatenate([raw[:0] if steps else raw, lifts, walls])
    w, b, v = random.normal(size=(len(sources), units)), random.normal(size=units), random.normal(size=units)
    network, hidden = edits.add_neurons(network, units, "hidden", Activation(name), b)
    network, out = edits.add_neurons(edits.connect(network, sources[:, None], hidden, w), 1, "output")

    def oracle(p):
        products = [p[:, i] * p[:, j] for i, j in pairs]
        features = np.column_stack([p[:, : inputs * (not steps)], *products, np.tanh(3 * p[:, :1] + places)])
        return RULES[name](features @ w + b) @ v

    return edits.connect(network, hidden, out, v), oracle


def points_of(*axes):
    return np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, len(axes))


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize(("units", "steps"), [(3, 0), (30, 0), (30, 3)])
def test_grids_and_points_on_networks_that_would_take_a_fast_path(name, units, steps):
    network, oracle = lifted(2, [(0, 0), (1, 1), (0, 1)], units, name, steps)
    axes = np.linspace(-1, 1, 200), np.linspace(-1, 2, 210)
    points = points_of(*axes)
    assert network.on_grid(*axes).ravel() == pytest.approx(oracle(points), abs=1e-11)
    assert network(points[::97])[:, 0] == pytest.approx(oracle(points[::97]), abs=1e-11)


@pytest.mark.parametrize("axes", [(0, 1), (13, 2), (5,)])
def test_slices_of_many_inputs(axes):
    network, oracle = lifted(14, [(i, j) for i in (0, 1, 2, 13) for j in range(i, 14)], 20, "tanh")
    fixed, line = np.random.default_rng(0).normal(size=14), np.linspace(-1, 1, 9)
    plotted = points_of(*[line] * len(axes))
    points = np.tile(fixed, (len(plotted), 1))
    points[:, axes] = plotted
    assert slice_network(network, axes, tuple(fixed))(plotted)[:, 0] == pytest.approx(
        oracle(points), abs=1e-11
    )
    grid = [line if k in axes else [x] for k, x in enumerate(fixed)]
    assert network.on_grid(*grid).ravel() == pytest.approx(oracle(points_of(*grid)), abs=1e-11)


def test_one_unit_parts_the_rings_and_lifts_are_exact_and_not_counted(tmp_path):
    explorer.save(building.lifted_rings(), tmp_path / "rings.nnx")
    scene = explorer.load(tmp_path / "rings.nnx").scene
    network, (x, y) = scene.network, scene.target.points.T
    assert (network(scene.target.points) == scene.target.values).all()
    assert ([x * x, y * y, x * y] == network.units_at([2, 3, 4], scene.target.points).T).all()
    assert (network.inputs, network.hidden_units, network.parameter_count) == (2, 0, 4)


def test_rings_are_seeded_circles():
    exact = rings(noise=0)
    assert np.hypot(*exact.points.T) == pytest.approx(0.4 + 0.6 * exact.values[:, 0])
    assert (rings(seed=1).points == rings(seed=1).points).all()
    assert (rings(seed=1).points != rings(seed=2).points).all()
    with pytest.raises(InputError, match="noise"):
        rings(noise=-1)


def test_names_equations_and_knobs():
    scene = building.lifted_rings().scene
    assert neuron_names(scene, range(6)) == ["x", "y", "x²", "y²", "xy", "out"]
    assert r"\mathrm{step}(1\,x^{2} + 1\,y^{2} + 0\,x\,y - 0.49)" in system(scene, "numbers").latex
    assert [knob.label for knob in selection_knobs(scene).knobs] == [
        "x² → out",
        "y² → out",
        "xy → out",
        "Bias of out",
    ]
    own = selection_knobs(building.with_selection(scene, np.array([4])))
    assert (own.title, [knob.label for knob in own.knobs], own.activations) == (
        "Lift xy",
        ["xy → out"],
        set(),
    )
    assert not selection_knobs(building.with_selection(scene, np.array([0]))).knobs
    assert not selection_knobs(replace(scene, view=replace(scene.view, selected_links=((0, 2),)))).knobs


@pytest.mark.parametrize(
    "edit",
    [
        lambda scene: tuning.with_weights(scene, 0, 2, 1.0),
        lambda scene: tuning.with_biases(scene, 2, 3.0),
        lambda scene: wiring.add_links(scene, np.array([1]), np.array([2])),
        lambda scene: wiring.remove_links(scene, [(0, 4)]),
        lambda scene: building.with_lifts(scene, [(0, 2)]),
        lambda scene: clipboard.paste_neurons(
            blank_document().scene, clipboard.copy_neurons(scene, np.array([4]))
        ),
    ],
)
def test_a_lift_cannot_be_spoilt(edit):
    with pytest.raises(InputError, match="lift"):
        edit(building.lifted_rings().scene)


def test_copies_keep_their_factors_and_an_input_takes_its_lifts_along():
    scene = building.lifted_rings().scene
    for copy in (
        clipboard.paste_neurons(scene, clipboard.copy_neurons(scene, np.array([2, 4]))),
        clipboard.duplicate_neurons(scene, [2, 4]),
    ):
        assert copy.network.units_at(copy.selected, [[3, 5]]).tolist() == [[9, 15]]
    copy = clipboard.duplicate_neurons(scene, np.array([0, 2]))
    assert copy.network.units_at([2, 4, copy.selected[1]], [[3, 5, 7]]).tolist() == [[9, 15, 49]]
    less = building.remove_neurons(scene, np.array([0]))
    assert less.network.neurons.tolist() == [1, 3, 5]


def test_a_typed_shape_keeps_the_lifts_of_the_inputs_that_stay():
    scene = building.with_lifts(building.with_dense(blank_document().scene, "2-3-1"), [(0, 0), (0, 1)])
    wider = building.with_dense(scene, "2-5-1")
    assert list(missing_lifts(wider).values()) == ["y²"] and wider.network.parameter_count == 5 * 5 + 6
    assert list(building.lifts_of(building.with_dense(scene, "1-5-1").network)) == [(0, 0)]


def test_adding_lifts_keeps_the_outputs():
    scene = building.with_dense(blank_document().scene, "2-3-1")
    assert list(missing_lifts(scene).values()) == ["x²", "y²", "xy"]
    more, points = building.with_lifts(scene, [(0, 0), (0, 1)]), rings().points
    assert list(missing_lifts(more).values()) == ["y²"]
    assert more.network(points) == pytest.approx(scene.network(points), abs=1e-14)
    assert more.network.parameter_count == scene.network.parameter_count + 6
