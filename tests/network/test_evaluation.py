"""Every path agrees with plain float64 evaluation."""

import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from explorer import threads
from explorer.constructions.partition import towers_within
from explorer.constructions.towers import Towers
from explorer.network import evaluation
from explorer.network.activations import Activation
from explorer.network.fast import folding, smooth, tables
from explorer.network.fast import plan as planning
from explorer.network.fast.plan import plan
from explorer.network.fast.separation import separate
from explorer.network.fast.steps import GridPlane
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from explorer.targets.formula import Formula
from tests.network import samples
from tests.network.samples import RULES, free_towers, grid, plain

UNIT = np.linspace(0, 1, 65)


def agree(got, wanted, rounding=1e-300):
    got = got.reshape(wanted.shape)
    if wanted.size:
        allowed = 1e-6 * np.ptp(wanted, axis=0) + 1e-9 * np.abs(wanted).max(axis=0)
        assert (np.abs(got - wanted).max(axis=0) <= allowed + rounding).all()


def check(network, *axes):
    got = network.on_grid(*axes)
    assert got.shape == (*map(len, axes), network.outputs)
    agree(got, plain(network, grid(*axes)))


def any_axis(rng, n):
    kinds = [
        np.linspace(0, 1, n),
        np.linspace(0, 1, n),
        np.linspace(1.5, -0.5, n),
        np.sort(rng.random(n)),
        rng.random(n).round(2),
        rng.random() + np.linspace(0, 10 ** rng.uniform(-5, -1), n),
    ]
    return kinds[rng.integers(len(kinds))]


def built_towers(rng, count, inputs, **options):
    class Noise:
        def on_grid(self, *axes):
            return rng.uniform(0.1, 0.9, (*map(len, axes), 1))

    return samples.layers_of(Towers(count, **options).build(Noise(), ((0, 1),) * inputs))


def any_towers(rng):
    inputs, steepness = int(rng.choice([1, 2, 2])), 10 ** rng.uniform(0, 3) ** rng.choice([1, 0.3])
    if rng.random() < 0.5:
        options = {"hard": rng.random() < 0.2, "sigmoid_output": rng.random() < 0.2}
        form, count = str(rng.choice(["sealed", "textbook"])), 150 if inputs == 1 else 12
        return built_towers(rng, count, inputs, steepness=steepness, form=form, **options)
    unit = str(rng.choice(["sigmoid", "sigmoid", "sigmoid", "step", "tanh"]))
    top = str(rng.choice([unit, unit, "sigmoid", "relu", "step"]))
    return free_towers(rng, 140, inputs, steepness, rng.choice([3, 10, 50]), unit, top, rng.integers(1, 3))


def with_any_edits(rng, layers):
    for _ in range(rng.integers(3)):
        factor, shift = rng.choice([0, -1, 0.01, 100]), rng.choice([0, 1])
        where = rng.integers(len(layers)), rng.integers(2), rng.random()
        layers = samples.edited(layers, *where, lambda w, factor=factor, shift=shift: w * factor + shift)
    return Network.from_layers(layers)


@pytest.mark.parametrize("seed", range(120))
def test_towers_of_any_kind_with_any_edit_on_any_axes(seed):
    rng = np.random.default_rng(seed)
    layers = any_towers(rng)
    if seed % 4 == 0:
        layers = samples.dense(layers)
    network = with_any_edits(rng, layers)
    if seed % 3 == 0:
        layer = rng.integers(1, len(layers))
        network = samples.split_off(network, layer, rng.random(), str(rng.choice(list(RULES))))
    check(network, *(any_axis(rng, n) for n in ([700] if network.inputs == 1 else [53, 47])))


@pytest.mark.parametrize("seed", range(36))
def test_towers_of_more_inputs_with_any_edit_on_slices_and_at_points(seed, monkeypatch):
    monkeypatch.setattr(evaluation, "MANY_UNITS", (0, 0))
    rng, inputs = np.random.default_rng(seed), 3 + seed % 3
    options = {"hard": rng.random() < 0.25, "sigmoid_output": rng.random() < 0.2}
    form, steepness = str(rng.choice(["sealed", "textbook"])), 10 ** rng.uniform(0, 2.5)
    layers = built_towers(rng, {3: 6, 4: 4, 5: 3}[inputs], inputs, steepness=steepness, form=form, **options)
    if seed % 4 == 3:
        wave = Formula(" + ".join(f"sin({k + 2}x{k + 1})" for k in range(min(inputs, 4))) + "; x1 x2")
        layers, inputs = samples.layers_of(towers_within(wave, ((0, 1),) * wave.inputs, 1.1)[0]), wave.inputs
    network = with_any_edits(rng, layers)
    if seed % 5 == 0:
        network = samples.split_off(network, rng.integers(1, 3), rng.random(), str(rng.choice(list(RULES))))
    # Half of the coordinates lie on walls.
    points = np.where(
        rng.random((300, inputs)) < 0.5, rng.random((300, inputs)), rng.integers(13, size=(300, inputs)) / 12
    )
    agree(network(points), plain(network, points))
    for plotted in 1, 2, 3:
        axes = [points[plotted, [k]] for k in range(inputs)]
        for k in rng.choice(inputs, plotted, replace=False):
            axes[k] = np.append(UNIT[::32], any_axis(rng, [300, 25, 5][plotted - 1]))
        # On a slice beside every tower, only the rounding of corners that cancel is left.
        agree(network.on_grid(*axes), plain(network, grid(*axes)), 1e-13)


def test_a_point_among_towers_of_three_inputs_costs_little_however_many_they_are():
    bump, cube = Formula("exp(-x^2 - y^2 - z^2)"), ((-1.0, 2.0),) * 3
    for build, sizes in [
        (lambda count: Towers(count).build(bump, cube), (10, 30)),
        (lambda count: Towers(count, form="textbook").build(bump, cube), (10, 30)),
        (lambda error: towers_within(bump, cube, error)[0], (0.1, 0.04)),
    ]:
        few, many = map(build, sizes)
        assert many.hidden_units > 10 * few.hidden_units and many.point_cost < 250


def any_graph(rng, names=(*RULES, "sigmoid", "sigmoid", "tanh"), linked=0.6):
    inputs = int(rng.integers(1, 4))
    sizes = [inputs, *rng.choice([1, 2, 5, 30], rng.integers(1, 6))]
    ids = np.split(inputs + rng.permutation(sum(sizes[1:])), np.cumsum(sizes[1:-1], dtype=int))
    groups = [Group(7, np.arange(inputs), np.zeros(inputs), role="input")]
    for neurons in ids:
        links = []
        for source in (group for group in groups if rng.random() < linked):
            shape = source.size, len(neurons)
            weights = rng.normal(size=shape) * (rng.random(shape) < rng.choice([1, 1.5 / source.size]))
            if rng.random() < 0.5:
                weights = sparse.csc_array(weights)
                weights.data[::5] = 0
            links.append(Link(source.id, weights))
        rule = Activation(str(rng.choice(names)))
        role, bias = str(rng.choice(["hidden", "output"])), rng.normal(size=len(neurons))
        groups.append(Group(20 - len(groups), np.sort(neurons), bias, rule, tuple(links), role))
    return Network(groups)


@pytest.mark.parametrize("seed", range(150))
def test_any_graph_of_groups(seed):
    rng = np.random.default_rng(seed)
    network = any_graph(rng)
    axes = [4 * any_axis(rng, rng.choice([0, 1, 1, 1, 9, 9, 14, 14])) - 2 for _ in range(network.inputs)]
    check(network, *axes)
    points = grid(*axes)
    agree(network(points), plain(network, points))
    neurons = rng.integers(sum(group.size for group in network.groups), size=4)
    for activated in True, False:
        got = network.unit_values(neurons, *axes, activated=activated)
        agree(got, plain(network, points, neurons, activated))


@pytest.mark.parametrize(("steepness", "gain"), [(1, 50), (3, 10), (3, 50), (2, 3)])
def test_soft_free_towers_on_a_fine_grid(steepness, gain):
    network = Network.from_layers(free_towers(np.random.default_rng(0), 1200, 2, steepness, gain, outputs=2))
    axis = np.linspace(0, 1, 201)
    agree(network.on_grid(axis, axis)[::8, ::8], plain(network, grid(axis[::8], axis[::8])))


@pytest.mark.parametrize("seed", range(30))
def test_a_separated_sigmoid_is_within_its_precision(seed):
    rng = np.random.default_rng(seed)
    u, v = (rng.uniform(-40, 10) + rng.random(300) * 10 ** rng.uniform(-3, 1.8) for _ in "uv")
    precision, wanted = 10 ** rng.uniform(-13, -8), RULES["sigmoid"](u[:, None] + v)
    got = sum(np.outer(f, g) for f, g in separate(u, v, precision)[1])
    assert np.abs(got - wanted).max() <= precision * wanted.max()


@pytest.mark.parametrize("seed", range(18))
def test_dense_networks_on_a_fine_grid(seed):
    rng = np.random.default_rng(seed)
    activation = ["tanh", "sigmoid", "gaussian", "sine", "softplus", "relu"][seed % 6]
    network = Network.from_layers(samples.random_layers(rng, [2, 14, 14, 2], activation))
    check(network, *(rng.choice([1, 3]) * any_axis(rng, n) for n in (150, 140)))


@pytest.mark.parametrize("seed", range(40))
def test_a_table_of_towers_by_its_blocks(seed, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_COST", 0)
    monkeypatch.setattr(tables, "CHUNK", 3000)
    rng = np.random.default_rng(seed)
    options = {"steepness": 10 ** rng.uniform(0, 2.5), "hard": seed % 5 == 0}
    layers = built_towers(rng, 20, 2, form=["sealed", "textbook"][seed % 2], **options)
    heights = layers[2][0] * (rng.random((len(layers[2][0]), 2)) < [1, 0.3])
    layers[2] = heights, np.zeros(2), "identity"
    for _ in range(seed % 3):
        layers = samples.edited(layers, rng.integers(2), rng.integers(2), rng.random(), lambda w: 1 - w)
    network = Network.from_layers(layers)
    for _ in range(3):
        check(network, any_axis(rng, 31), any_axis(rng, 23))


@pytest.fixture
def used(monkeypatch):
    """The names of the paths for dense networks that have given a result."""
    names = []
    for path in folding.by_tiles, smooth.interpolated:

        def noting(*arguments, path=path):
            if (result := path(*arguments)) is not None:
                names.append(path.__name__)
            return result

        monkeypatch.setattr(evaluation, path.__name__, noting)
    return names


@pytest.mark.parametrize("seed", range(24))
def test_piecewise_linear_networks_by_tiles(seed, used, monkeypatch):
    monkeypatch.setattr(folding, "LEAST_WORK", 0)
    monkeypatch.setattr(folding, "BATCH", 100_000)
    monkeypatch.setattr(folding, "CHUNK", 10_000)
    rng, inputs = np.random.default_rng(seed), 1 + seed % 3
    sizes = [inputs, *rng.integers(5, 40, [1, 2, 3, 12][seed % 4]), 2]
    layers = samples.random_layers(rng, sizes, ["relu", "leaky_relu"][seed % 5 == 0])
    layers[-1] = *layers[-1][:2], str(rng.choice(["identity", "relu", "softmax"]))
    axes = [3 * any_axis(rng, n) - 1 for n in [[1500], [70, 53], [45, 1, 81]][inputs - 1]]
    check(Network.from_layers(layers), *axes)
    assert used == ["by_tiles"]


@pytest.mark.parametrize("seed", range(60))
def test_any_graph_of_mostly_straight_groups_by_tiles(seed, monkeypatch):
    monkeypatch.setattr(folding, "LEAST_WORK", 0)
    rng = np.random.default_rng(seed)
    network = any_graph(rng, ["relu", "relu", "relu", "leaky_relu", "identity", "tanh"], 0.85)
    axes = [4 * any_axis(rng, n) - 2 for n in (37, 50, 1)[: network.inputs]]
    check(network, *axes)
    neurons = rng.integers(sum(group.size for group in network.groups), size=1)
    for activated in True, False:
        got = network.unit_values(neurons, *axes, activated=activated)
        agree(got, plain(network, grid(*axes), neurons, activated))


def test_a_hat_between_the_samples_leaves_exact_zeros(used, monkeypatch):
    monkeypatch.setattr(folding, "LEAST_WORK", 0)
    sides = np.array([[1.0, -1], [0, 0]]), np.array([-0.118, 0.118]), "relu"
    hat = np.full((2, 1), -0.7), [0.001], "relu"
    network = Network.from_layers([sides, hat, (np.ones((1, 1)), [0], "identity")])
    assert not network.on_grid(UNIT, UNIT).any() and used == ["by_tiles"]


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "sine", "gaussian", "softplus"])
@pytest.mark.parametrize("width", [8, 50])
def test_smooth_networks_are_interpolated(width, activation, used):
    network = Network.from_layers(
        samples.random_layers(np.random.default_rng(0), [2, width, width, 1], activation)
    )
    axis = np.linspace(-2, 2, 256)
    agree(network.on_grid(axis, axis)[::5, ::5], plain(network, grid(axis[::5], axis[::5])))
    assert used == ["interpolated"]


@pytest.mark.parametrize("seed", range(30))
def test_a_faint_steep_step_at_the_edge_is_interpolated_or_left(seed):
    rng, axis = np.random.default_rng(seed), np.linspace(-1, 1, 256)
    (w, b, name), (heights, *rest) = samples.random_layers(rng, [2, 10, 1], "tanh")
    w[:, 0] = rng.uniform(5, 30), 0
    b[0], heights[0] = -w[0, 0] * rng.uniform(0.9, 1.05), 10 ** rng.uniform(-6, 0)
    network = Network.from_layers([(w, b, name), (heights, *rest)])
    agree(network.on_grid(axis, axis)[:, ::51], plain(network, grid(axis, axis[::51])))


@pytest.mark.parametrize("rise", [3, 40, 77, 300])
def test_no_sum_can_move_by_more_than_pi_between_nodes(rise):
    nodes = smooth._nodes(max(smooth.TRIAL, int(smooth._fewest(rise))))
    assert rise * np.abs(np.diff(nodes.x)).max() <= np.pi


def test_interpolation_passes_through_its_nodes():
    assert np.allclose(smooth._spread(33, smooth._nodes(33).x.tobytes()), np.eye(33), rtol=0, atol=1e-12)


@pytest.mark.parametrize("kind", ["relu", "tanh", "elu", "sharp", "soft"])
def test_one_core_gives_the_same_digits_as_many(kind, monkeypatch):
    rng, axis = np.random.default_rng(0), np.linspace(0, 1, 256)
    if kind in RULES:
        layers = samples.random_layers(rng, [2, 60, 60, 1], kind)
    else:
        layers = free_towers(rng, 20_000) if kind == "sharp" else free_towers(rng, 600, 2, 3, 10)
    shared = Network.from_layers(layers).on_grid(axis, axis)
    agree(shared[::51, ::17], plain(Network.from_layers(layers), grid(axis[::51], axis[::17])))
    monkeypatch.setattr(threads, "_threads", 1)
    assert np.array_equal(shared, Network.from_layers(layers).on_grid(axis, axis))


def test_a_remembered_plan_serves_no_other_network_or_slice():
    rng = np.random.default_rng(0)
    network = Network.from_layers(free_towers(rng, 60, outputs=2))
    inputs, steps, *rest = network.groups
    moved = Network([inputs, replace(steps, bias=steps.bias + 9), *rest])
    for axes in (UNIT, UNIT), (UNIT, [0.3]), (UNIT, [0.6]), ([0.6], UNIT):
        for each in network, moved, network:
            check(each, *axes)
        for neuron in network.groups[-1].neurons:
            agree(network.unit_values([neuron], *axes), plain(network, grid(*axes), [neuron]))


def test_remembered_plans_are_bounded_and_keep_no_network_alive(monkeypatch):
    monkeypatch.setattr(planning, "REMEMBERED", 250)
    networks = [Network.from_layers(free_towers(np.random.default_rng(k), 100)) for k in range(5)]
    for network in networks:
        network.on_grid(UNIT, UNIT)
        assert 1 <= len(planning._known) <= 2
    steps = weakref.ref(network.groups[1])
    del network, networks
    assert steps() is None


def test_a_narrow_bump_in_a_smooth_network_is_not_missed():
    (w, b, name), output = samples.random_layers(np.random.default_rng(0), [2, 40, 1], "gaussian")
    w[:, 0], b[0] = [2000, 0], -1000
    axis = np.linspace(0, 1, 129)
    check(Network.from_layers([(w, b, name), output]), axis, axis)


def test_tails_far_from_every_tower_keep_their_digits():
    rng = np.random.default_rng(0)
    check(Network.from_layers(free_towers(rng, 100, 1, steepness=1)), np.linspace(-3, -1, 500))
    check(Network.from_layers(free_towers(rng, 100)), UNIT + 3, UNIT)


def test_slices_through_more_inputs():
    network = Network.from_layers(free_towers(np.random.default_rng(0), 200, 3))
    for axes in (UNIT, [0.4], UNIT), ([0.5], [0.4], UNIT), ([0.5], [0.4], [0.3]), [UNIT[::8]] * 3:
        check(network, *axes)


def test_scattered_points_among_many_towers():
    rng = np.random.default_rng(0)
    network, points = Network.from_layers(free_towers(rng, 700)), rng.random((900, 2))
    agree(network(points), plain(network, points))


@pytest.mark.parametrize("options", [{}, {"hard": True}, {"steepness": 2}, {"sigmoid_output": True}])
def test_scattered_points_on_a_regular_grid_need_no_grid_of_their_own(options, monkeypatch):
    monkeypatch.setattr(evaluation, "MANY_UNITS", (0, 0))
    monkeypatch.delattr(evaluation, "_fast_sums")
    rng = np.random.default_rng(0)
    network = Network.from_layers(built_towers(rng, 12, 2, **options))
    on_walls = rng.integers(13, size=(900, 2)) / 12
    points = np.where(rng.random((900, 2)) < 0.3, on_walls, rng.uniform(-0.1, 1.1, (900, 2)))
    agree(network(points), plain(network, points))


def test_a_grid_of_several_blocks(monkeypatch):
    monkeypatch.setattr(evaluation, "BLOCK", 1000)
    check(Network.from_layers(free_towers(np.random.default_rng(0), 100)), UNIT, UNIT[::-1])


@pytest.mark.parametrize("count", [2, 16, 64])
def test_a_step_fires_on_its_threshold(count):
    walls = np.arange(count) / count
    stairs = Network.from_layers(
        [(np.ones((1, count)), -walls, "step"), (np.ones((count, 1)), [0], "identity")]
    )
    assert stairs.on_grid(walls).ravel().tolist() == list(range(1, count + 1))
    assert stairs(walls[:, None]).ravel().tolist() == list(range(1, count + 1))
    for form in "sealed", "textbook":
        layers = built_towers(np.random.default_rng(0), count, 2, form=form, hard=True)
        network, some = Network.from_layers(layers), walls[:: max(1, count // 8)]
        for axes in (some, some), (some, [0.5]), ([0.5], some):
            check(network, *axes)
        agree(network(grid(some, some)), plain(network, grid(some, some)))


def test_a_threshold_fires_on_inexact_weights_in_a_slice():
    steps = (np.eye(2), [0, 0], "step")
    both = (np.tile([[0.1], [0.2]], 40), np.full(40, -(0.1 + 0.2)), "step")
    network = Network.from_layers([steps, both, (np.ones((40, 1)), [0], "identity")])
    assert network.on_grid([-1, 0, 1], [0]).ravel().tolist() == [0, 40, 40]


@pytest.mark.parametrize("as_dense", [False, True])
def test_only_an_edited_tower_leaves_the_fast_path(as_dense):
    layers = free_towers(np.random.default_rng(0), 100)
    network = Network.from_layers(samples.dense(layers) if as_dense else layers)

    def plain_units(network):
        stages = plan(
            network.groups, network.groups[-1].neurons, GridPlane(network.groups[0], [0, 1], UNIT[:2] * 0)
        )
        return sum(len(stage.units) for stage in stages)

    assert plain_units(network) == 1
    assert plain_units(samples.split_off(network, 1, 0.5, "relu")) == 1
    assert plain_units(samples.split_off(network, 2, 0.5, "relu")) == 2 + 4 + 1 + 1


def test_memory_does_not_grow_with_units_times_points():
    network = Network.from_layers(samples.random_layers(np.random.default_rng(0), [2, 2000, 1], "relu"))
    tracemalloc.start()
    network.on_grid(UNIT, np.linspace(0, 1, 400))  # all at once would take 400 MB
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
