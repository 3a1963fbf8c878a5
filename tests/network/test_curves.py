"""Curves as activations, against SciPy, np.interp and finite differences."""

import json
from zipfile import ZipFile

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

import explorer
from explorer.analysis.error import measure
from explorer.constructions.towers import Towers
from explorer.document import clipboard, file
from explorer.document.document import Document
from explorer.document.history import History
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.figures.text.equations import system
from explorer.network import edits
from explorer.network.activations import SIGMOID, STEP, Activation
from explorer.network.curves import ActivationCurve
from explorer.network.fast.plan import plan
from explorer.network.fast.steps import GridPlane
from explorer.network.graph import graph, grouped
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from explorer.targets.formula import Formula

SQUARE = ((0.0, 1.0),) * 2
POINTS = np.random.default_rng(0).random((60, 2))


def oracle(curve, z):
    if curve.slopes is None:
        return np.interp(z, curve.knots, curve.values)
    return CubicHermiteSpline(*curve.columns)(np.clip(z, curve.knots[0], curve.knots[-1]))


def plainly(network, points):
    values = {network.groups[0].id: points}
    for group in network.groups[1:]:
        z = sum((values[k.source] @ k.weights for k in group.links), np.zeros((len(points), 1))) + group.bias
        curve = group.activation.curve
        values[group.id] = oracle(curve, z) if curve else group.activation(z)
    return np.hstack([values[group.id] for group in network.groups if group.role == "output"])


def superposition(patterns=6, cells=5, slope=0.0):
    """Inputs 0 and 1, a staircase unit per pattern for x and then y, a table per pattern, and the output."""
    random, edges, side = np.random.default_rng(1), np.arange(cells + 1.0), cells + 1
    stairs = ActivationCurve(np.add.outer(edges, [0, 0.8]).ravel(), edges.repeat(2), np.full(2 * side, slope))
    own, groups = np.arange(patterns), [Group(0, np.arange(2), np.zeros(2), role="input")]
    for d in 0, 1:
        link = Link(0, np.outer(np.eye(2)[d], np.full(patterns, cells)))
        groups.append(Group(1 + d, 2 + d * patterns + own, own / patterns, Activation.of(stairs), (link,)))
    for q, pick in enumerate(np.eye(patterns)[..., None]):
        table = Activation.of(ActivationCurve(np.arange(side**2), random.normal(size=side**2)))
        links = Link(1, pick), Link(2, pick * side)
        groups.append(Group(3 + q, np.array([2 + 2 * patterns + q]), np.full(1, 0.25), table, links))
    mean = tuple(Link(3 + q, np.full((1, 1), 1 / patterns)) for q in range(patterns))
    return Network([*groups, Group(99, np.array([2 + 3 * patterns]), np.ones(1), links=mean, role="output")])


def scene_of(network):
    return Scene(Formula("x"), SQUARE, Model(None, network))


@pytest.mark.parametrize("even", [False, True])
@pytest.mark.parametrize("cubic", [False, True])
def test_values_and_slopes(even, cubic):
    random = np.random.default_rng(2)
    knots = np.linspace(-1.3, 2.9, 30) if even else np.sort(random.uniform(-1, 3, 30))
    curve = ActivationCurve(knots, *random.normal(size=(1 + cubic, 30)))
    z = np.concatenate([random.uniform(-2, 4, 500), knots, [-np.inf, np.inf, 1e300, np.nan]])
    np.testing.assert_allclose(curve(z), oracle(curve, z), atol=1e-12)
    z = z[:500]
    values, slopes = Activation.of(curve).with_derivative(z.copy())
    np.testing.assert_allclose(values, oracle(curve, z), atol=1e-12)
    np.testing.assert_allclose(slopes, (oracle(curve, z + 1e-8) - oracle(curve, z - 1e-8)) / 2e-8, 1e-5, 1e-5)


def test_curves_are_equal_by_content():
    assert (
        len(
            {
                ActivationCurve([0, 1], [0, 2]),
                ActivationCurve([-0.0, 1], [0.0, 2]),
                ActivationCurve([0, 1], [0, 2], [0, 0]),
            }
        )
        == 2
    )
    assert ActivationCurve([3], [7])([0, 3, 9]).tolist() == [7, 7, 7]


@pytest.mark.parametrize(
    "columns",
    [
        ([], []),
        ([0, 0], [1, 2]),
        ([1, 0], [1, 2]),
        ([0, 1], [1]),
        ([0], [np.nan]),
        ([0], [1], []),
        ("a", "b"),
    ],
)
def test_bad_curves_are_refused(columns):
    with pytest.raises(InputError, match="curve"):
        ActivationCurve(*columns)


def test_a_name_is_not_enough():
    with pytest.raises(InputError, match="curve"):
        Activation("spline")


EDITS = {
    "built": lambda n: n,
    "regrouped": lambda n: grouped(graph(n)),
    "oblique inner unit": lambda n: edits.set_weights(n, 1, 2, 0.7),
    "inner to output": lambda n: edits.connect(n, [3, 9], 20, 0.3),
    "input to outer": lambda n: edits.connect(n, 0, 14, 2.0),
    "outer to outer": lambda n: edits.connect(n, 14, 15, 2.0),
    "inner to inner": lambda n: edits.connect(n, 2, 9, 0.4),
    "sigmoid inner": lambda n: edits.set_activation(n, [2, 9], SIGMOID),
    "sigmoid outer": lambda n: edits.set_activation(n, [14, 15], SIGMOID),
    "step output": lambda n: edits.set_activation(edits.set_biases(n, 20, 0), 20, STEP),
    "unfed": lambda n: edits.disconnect(n, [0, 1, 3, 9], [2, 2, 15, 15]),
    "deleted": lambda n: edits.remove_neurons(n, [4, 16]),
}


@pytest.mark.parametrize("slope", [0, 0.3])
@pytest.mark.parametrize("edit", EDITS)
def test_every_path_agrees_with_plain_evaluation(edit, slope):
    network = EDITS[edit](superposition(slope=slope))
    np.testing.assert_allclose(network(POINTS), plainly(network, POINTS), atol=1e-11)
    for axes in (
        (POINTS[:, 0], np.linspace(-0.2, 1.2, 170)),
        ([0.9, 0.2], np.linspace(0, 1, 2100)),
        ([0.3], POINTS[:, 1]),
    ):
        points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
        np.testing.assert_allclose(
            network.on_grid(*axes).reshape(-1, 1), plainly(network, points), atol=1e-11
        )


def test_the_structure_is_read_from_the_weights():
    network = grouped(graph(superposition()))
    assert len(plan(network.groups, np.array([20]), GridPlane(network.groups[0], [0, 1], np.zeros(2)))) == 1
    x, stairs = np.linspace(0, 1, 9), network.groups[1].activation.curve
    psi = oracle(stairs, 5 * x + 1 / 6)
    sums = network.unit_values([15], x, x, activated=False)[..., 0]
    np.testing.assert_allclose(sums, psi[:, None] + 6 * psi + 0.25)


def test_curves_survive_deletion_and_undo():
    networks = [superposition(patterns=40)]
    history = History(Document(scene_of(networks[0])))
    for neuron in range(82, 88):
        networks.append(edits.remove_neurons(networks[-1], [neuron]))
        history.push(Document(scene_of(networks[-1])))
    assert list(history.pack())
    for network in networks[-2::-1]:
        history.undo()
        np.testing.assert_allclose(
            history.present.scene.network(POINTS), plainly(network, POINTS), atol=1e-11
        )


def test_curves_are_pasted_into_another_network():
    network, plain = superposition(), Network.from_layers([([[1], [1]], [0], "identity")])
    text = clipboard.copy_neurons(scene_of(network), np.array([2, 3, 14]))
    pasted = graph(clipboard.paste_neurons(scene_of(plain), text).network)
    assert [pasted.activation(n) for n in (3, 4, 5)] == [graph(network).activation(n) for n in (2, 3, 14)]
    assert len(json.loads(text)["curves"]) == 2
    with pytest.raises(InputError, match="clipboard"):
        clipboard.paste_neurons(scene_of(plain), text.replace('"curve":1', '"curve":7'))


def test_files_hold_each_curve_once_and_refuse_a_damaged_one(tmp_path):
    network, path = superposition(), tmp_path / "curves.nnx"
    file.write(Document(scene_of(network)), path)
    assert [g.activation for g in file.read(path).scene.network.groups] == [
        g.activation for g in network.groups
    ]
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    knots = network.groups[1].activation.curve.knots
    (name,) = (name for name, data in members.items() if data == knots.tobytes())
    for damaged in knots[::-1].tobytes(), knots[1:].tobytes(), (knots * np.nan).tobytes(), b"odd":
        with ZipFile(path, "w") as archive:
            for member, data in (members | {name: damaged}).items():
                archive.writestr(member, data)
        with pytest.raises(InputError, match=r"curves\.nnx is damaged"):
            file.read(path)


def test_training_follows_the_slope_of_a_curve():
    curve, x = ActivationCurve([-3, 0, 3], [-1, 0, 2], [0.2, 1, 0.3]), np.linspace(-1, 1, 40)[:, None]
    start = Network.from_layers([([[1.0]], [0], Activation.of(curve))])
    trained = explorer.fit(start, x, oracle(curve, 2 * x + 0.5), until=1e-9).groups[1]
    assert trained.activation.curve == curve
    assert (trained.links[0].weights[0, 0], trained.bias[0]) == pytest.approx((2, 0.5), abs=1e-3)


def test_regions_are_refused_and_equations_name_each_curve():
    with pytest.raises(InputError, match="spline units"):
        explorer.regions(superposition(), SQUARE)
    table = Network.from_layers([([[1]], [0], Activation.of(ActivationCurve([0, 1], [2, 3])))])
    with pytest.raises(InputError, match="not counted"):
        explorer.regions(table, (0, 1))
    assert (
        r"\ (0, 2) \ (1, 3)" in system(Scene(Formula("x"), SQUARE[:1], Model(None, table)), "numbers").latex
    )
    latex = system(scene_of(superposition(patterns=2)), "numbers").latex
    assert [latex.count(sign) for sign in (r"{spline}_{1}(", r"{table}_{1}(", r"{table}_{2}(")] == [5, 2, 2]


def test_the_error_search_finds_a_spike_between_close_knots():
    spike = ActivationCurve([0, 0.61234, 0.612341, 0.612342, 1], [0, 0, 5, 0, 0])
    network = Network.from_layers([([[2]], [0.1], Activation.of(spike))])
    assert measure(network, Formula("0*x"), SQUARE[:1]).worst == pytest.approx(5, rel=1e-3)


@pytest.mark.parametrize("which", [slice(None), slice(0, None, 7)])
@pytest.mark.parametrize("layer", [1, 2])
def test_towers_with_curves_among_them_are_not_taken_for_plain_towers(layer, which):
    towers = Towers().build(Formula("x*y"), SQUARE)
    bumpy = Activation.of(ActivationCurve([-90, -1, 2, 60], [1, -1, 2, 0], [0.1, 0, 1, -0.2]))
    network, x = (
        edits.set_activation(towers, towers.groups[layer].neurons[which], bumpy),
        np.linspace(0, 1, 65),
    )
    points = np.stack(np.meshgrid(x, x, indexing="ij"), axis=-1).reshape(-1, 2)
    expected = plainly(network, points)
    np.testing.assert_allclose(network.on_grid(x, x).reshape(-1, 1), expected, atol=1e-6 * np.ptp(expected))
