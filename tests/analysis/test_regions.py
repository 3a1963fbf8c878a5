import json
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy import sparse

import explorer
from explorer import InputError, Network, regions
from explorer.analysis.regions import TooManyRegions, bound, iter_regions
from explorer.cli import main
from explorer.network.activations import Activation
from explorer.network.groups import Group, Link

SQUARE = [(-1, 1), (-1, 1)]
PRINCE = ([[-1, 2, 0.65]], [0.3, -1, -0.5], "relu")


def shallow(weights, bias, out=None):
    out = np.sqrt(np.arange(1, len(bias) + 1)) if out is None else out
    return Network.from_layers([(weights, bias, "relu"), (np.c_[out], [0], "identity")])


def layers_of(shape, seed=0, activation="relu"):
    random = np.random.default_rng(seed)
    layers = [(random.normal(size=(m, n)), random.normal(0, 0.5, n), activation) for m, n in pairwise(shape)]
    return [*layers[:-1], (*layers[-1][:2], "identity")]


def tent(folds):
    fold = ([[2, 2], [-4, -4]], [0, -0.5], "relu")
    return Network.from_layers([([[1, 1]], *fold[1:]), *[fold] * (folds - 1), ([[2], [-4]], [0], "identity")])


def tangents(count):
    """Lines of which every two cross within 50 of the origin, and no three at one point."""
    angles = np.pi * np.arange(count) / count
    return shallow([np.cos(angles), np.sin(angles)], np.full(count, -25 / count))


def tangled(inputs, seed):
    """Skip connections, a sparse link, every kind of unit, and outputs out of order."""
    random = np.random.default_rng(seed)
    ids = [
        np.arange(inputs),
        10 + np.arange(6),
        20 + np.arange(3),
        30 + np.arange(5),
        np.r_[41],
        np.r_[40, 42],
    ]
    kinds = [
        Activation(*kind) for kind in [["relu"], ["identity"], ["leaky_relu", 1.7], ["relu"], ["identity"]]
    ]
    groups = [Group(0, ids[0], np.zeros(inputs), role="input")]
    for at, kind in enumerate(kinds, 1):
        weights = [random.normal(size=(len(source), len(ids[at]))) for source in ids[:at]]
        weights[-1] = sparse.csc_array(weights[-1] * (weights[-1] > -0.5))
        links, role = tuple(map(Link, range(at), weights)), "output" if at > 3 else "hidden"
        groups.append(Group(at, ids[at], random.normal(0, 0.5, len(ids[at])), kind, links, role))
    return Network(groups)


def checked(network, domain):
    """The regions, once they are seen to tile the domain, to equal the network, and to be all different."""
    found, (low, high) = regions(network, domain), np.transpose(domain)
    sizes = []
    for region in found:
        v = (region.vertices - low) / (high - low)
        sizes.append(
            v[1, 0] - v[0, 0]
            if len(low) == 1
            else np.linalg.det(np.stack([v, np.roll(v, -1, 0)], 1)).sum() / 2
        )
    assert min(sizes) > 1e-14
    assert sum(sizes) == pytest.approx(1, abs=1e-9)
    assert np.allclose(found.heights, network(found.vertices), atol=1e-8)
    points = np.random.default_rng(0).uniform(low, high, (10, len(low)))
    for point, value in zip(points, network(points), strict=True):
        region = found[found.at(point)]
        assert np.allclose(point @ region.slopes + region.offsets, value, atol=1e-8)
    bent = [g.neurons for g in network.groups if "relu" in g.activation.name]
    if bent:
        patterns = network.units_at(np.concatenate(bent), found.centres) > 1e-12
        assert len(np.unique(patterns, axis=0)) == len(found)
        assert found.active(-1).tolist() == sorted(np.concatenate(bent)[patterns[-1]])
    assert found.pieces <= len(found) <= bound(network)
    return found


def test_princes_notebooks():
    assert len(checked(Network.from_layers([PRINCE, ([[2], [-1], [7]], [-0.3], "identity")]), [(0, 1)])) == 4
    second = (np.transpose([[2, -1, 7], [2, 1.2, -8], [-2.3, -0.8, 2]]), [0.3, -0.2, 0.3], "relu")
    found = checked(
        Network.from_layers([PRINCE, second, ([[0.5], [-1.5], [2.2]], [0], "identity")]), [(0, 1)]
    )
    joints = [0.1696, 0.2, 0.3, 0.5, 0.5833, 0.65, 0.6875, 0.7692, 0.8627, 0.9286]
    assert found.vertices[2::2, 0] == pytest.approx(joints, abs=5e-5)
    assert found.layers[::2].tolist() == [0, 2, 2, 1, 1, 2, 2, 2, 1, 2, 2]


@pytest.mark.parametrize(("units", "count"), [(3, 7), (32, 529), (300, 45_151)])
def test_lines_in_general_position_reach_the_bound(units, count):
    found = regions(tangents(units), [(-50, 50)] * 2)
    assert len(found) == found.pieces == bound(found.network) == count


def test_the_bound_in_ten_dimensions():
    assert bound(Network.from_layers(layers_of((10, 50, 1)))) == 13_432_735_556


def test_a_folded_tent():
    found = regions(tent(16), [(0, 1)])
    assert found.pieces == 1 << 16
    assert np.array_equal(found.vertices[::2, 0], np.arange(1 << 16) / (1 << 16))


def test_five_layers_of_ten_joints_reach_the_published_count():
    signs = 22 * (-1.0) ** np.arange(1, 11)
    # With the input carried by a unit that is always on, ten joints fold [0, 1] onto itself eleven times.
    fold = np.r_[11, signs][:, None]
    hidden = [
        (np.ones((1, 11)) if k == 0 else fold * np.ones(11), -np.arange(11) / 11, "relu") for k in range(5)
    ]
    assert len(regions(Network.from_layers([*hidden, (fold, [0], "identity")]), [(0, 1)])) == 161_051


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("inputs", [1, 2])
def test_any_wiring(inputs, seed):
    checked(tangled(inputs, seed), SQUARE[:inputs])
    checked(Network.from_layers(layers_of((inputs, 6, 6, 6, 2), seed, "leaky_relu")), SQUARE[:inputs])


@pytest.mark.parametrize("seed", range(15))
def test_degenerate_lines_against_exact_arithmetic(seed):
    """Each new line adds one region, and one more for each point inside at which it meets the others."""
    lines = np.random.default_rng(seed).integers(-2, 3, (14, 3))
    exact = {
        tuple(Fraction(k, a or b) for k in (a, b, c))
        for a, b, c in lines.tolist()
        if abs(c) < abs(a) + abs(b)
    }
    meetings = set()
    for (a, b, c), (d, e, f) in combinations(sorted(exact), 2):
        if det := a * e - b * d:
            meetings.add((a, b, c, (b * f - c * e) / det, (c * d - a * f) / det))
    count = 1 + len(exact) + sum(abs(x) < 1 and abs(y) < 1 for *_, x, y in meetings)
    rounded = lines.T * np.linspace(0.1, 7.3, 14)
    assert len(checked(shallow(rounded[:2], rounded[2]), SQUARE)) == count


@pytest.mark.parametrize("seed", range(10, 25))
def test_degenerate_deep_networks_survive_rounding(seed):
    layers = [(np.round(w), np.round(b), kind) for w, b, kind in layers_of((2, 5, 5, 5, 1), seed)]
    scaled = [(w * 0.7, b * 0.7**k, kind) for k, (w, b, kind) in enumerate(layers, 1)]
    whole, rounded = (checked(Network.from_layers(each), SQUARE) for each in (layers, scaled))
    assert (len(whole), whole.pieces) == (len(rounded), rounded.pieces)


@pytest.mark.parametrize(
    ("weights", "bias", "count"),
    [
        ([[0, 0, 1]], [0, 1, -5], 1),
        ([[1, 3, -0.7]], [-0.1, -0.3, 0.07], 2),
        ([[1, 0.1 * 3]], [1, -0.3], 1),
        ([[0, 1], [0, 1]], [0, -9], 1),
        ([[1, 3, -0.7], [2, 6, -1.4]], [-0.1, -0.3, 0.07], 2),
        ([[1, 1, 1], [1, 1, 1]], [-0.5, 0, 0.5], 4),
        ([[1, 0, 1], [0, 1, 1]], [-0.1, -0.2, -0.3], 6),
        ([[1, 0, 1], [0, 1, 1]], [1, -1, 2], 1),
    ],
    ids=["dead", "twins", "ends", "dead-2d", "twins-2d", "parallel", "one-point", "rim"],
)
def test_no_empty_or_doubled_region(weights, bias, count):
    assert len(checked(shallow(weights, bias), SQUARE[: len(weights)])) == count


@pytest.mark.parametrize("seed", range(4))
def test_a_few_degenerate_lines_among_many(seed):
    """A twin adds nothing, and a third line through a crossing makes one region fewer than one beside it."""
    (weights, bias, _), _ = layers_of((2, 70, 1), seed)
    weights[:, :3], bias[:3] = [[1, 0, 1], [0, 1, 1]], [-0.1, -0.2, -0.3 + 1e-5]
    apart = len(checked(shallow(weights, bias), SQUARE))
    twinned = shallow(np.c_[weights, -3 * weights[:, 9]], np.r_[bias, -3 * bias[9]])
    assert len(checked(twinned, SQUARE)) == apart
    bias[2] = -0.3
    assert len(checked(shallow(weights, bias), SQUARE)) == apart - 1


def test_lines_through_one_point_make_only_wedges():
    layers = [(w, 0 * b, kind) for w, b, kind in layers_of((2, 60, 20, 1))]
    found = checked(Network.from_layers(layers), [(-1, 1.3), (-0.7, 1)])
    assert all(np.abs(region.vertices).sum(axis=1).min() < 1e-12 for region in found)


def test_a_leak_of_minus_one_is_two_relus():
    *hidden, last = layers = layers_of((2, 4, 4, 4, 1))
    fold, groups = Activation("leaky_relu", -1), Network.from_layers(layers).groups
    folded = Network([replace(g, activation=fold) if g.role == "hidden" else g for g in groups])
    doubled = [(np.tile(np.c_[w, -w], (1 + (len(w) > 2), 1)), np.r_[b, -b], kind) for w, b, kind in hidden]
    paired = Network.from_layers([*doubled, (np.tile(last[0], (2, 1)), *last[1:])])
    assert len(regions(folded, SQUARE)) == len(checked(paired, SQUARE))


def test_terms_that_cancel_cut_nothing():
    first, cancelling = ([[1, 1, 1], [1, 1, 1]], [5.1, 5.1, 5.1], "relu"), [[0.1], [0.2], [-0.3]]
    layers = [first, (cancelling, [0], "identity"), ([[1]], [-2.8e-16], "relu")]
    assert len(regions(Network.from_layers(layers), SQUARE)) == 1


def test_pieces_are_connected_and_differ_from_their_neighbours():
    bump = checked(shallow([[1, 1, 1, 1]], [0.5, 0, -0.5, 0.2], [1, -2, 1, 0]), [(-1, 1)])
    assert (len(bump), bump.pieces) == (5, 4)
    ridge = checked(shallow([[1, 1, 1, 0.3], [0, 0, 0, 1]], [0.5, 0, -0.5, 0], [1, -2, 1, 0]), SQUARE)
    assert (len(ridge), ridge.pieces) == (8, 4)


def test_an_edge_lies_where_a_unit_of_its_layer_is_zero():
    first, second, _ = layers = layers_of((2, 6, 6, 1))
    found = regions(Network.from_layers(layers), SQUARE)
    middles = (found.vertices + found.vertices[found.following]) / 2
    z = middles @ first[0] + first[1]
    sums = [np.abs(middles) - 1, z, np.maximum(z, 0) @ second[0] + second[1]]
    assert np.array_equal(np.argmin([np.abs(each).min(axis=1) for each in sums], axis=0), found.layers)


@pytest.mark.parametrize(
    "domain", [[(1990, 2025), (0, 3e-7)], [(1e9, 1.001e9), (-4e12, 1e12)], [(1e6, 1e6 + 2)]]
)
def test_raw_units_change_nothing(domain):
    (weights, bias, kind), *rest = layers = layers_of((len(domain), 8, 8, 1))
    weights = weights / np.ptp(domain, axis=1)[:, None] * 2
    raw = checked(Network.from_layers([(weights, bias - np.mean(domain, 1) @ weights, kind), *rest]), domain)
    plain = regions(Network.from_layers(layers), SQUARE[: len(domain)])
    assert (len(raw), raw.pieces) == (len(plain), plain.pieces)


@pytest.mark.parametrize("shape", [(1, 400, 2), (1, 200, 4, 1), (2, 130, 3, 1)])
def test_wide_layers_that_feed_few_units(shape):
    (weights, bias, kind), *rest = layers_of(shape, 1, "leaky_relu")
    checked(Network.from_layers([(weights, bias * 6, kind), *rest]), SQUARE[: shape[0]])


def test_wide_layers_that_feed_many_units():
    checked(Network.from_layers(layers_of((1, 300, 300, 1))), SQUARE[:1])


def test_an_interpolant_of_many_pieces():
    knots = np.arange(50_000) / 50_000
    found = regions(shallow(np.ones((1, len(knots))), -knots, np.ones(len(knots))), [(0, 1)])
    assert np.array_equal(found.slopes.ravel(), 1 + np.arange(50_000))


def test_what_cannot_be_finished_is_refused():
    with pytest.raises(TooManyRegions, match="too fine"):
        regions(tent(200), [(0, 1)])
    with pytest.raises(TooManyRegions, match="this wide"):
        regions(
            Network.from_layers([layers_of((2, 500, 1))[0], (np.ones((500, 6000)), np.zeros(6000), "relu")]),
            SQUARE,
        )


def test_a_linear_network_is_one_region():
    assert len(checked(Network.from_layers(layers_of((2, 3))), SQUARE)) == 1


LIFT = Group(1, np.r_[1], np.ones(1), links=(Link(0, np.full((1, 1), 2.0)),), role="lift")


@pytest.mark.parametrize(
    ("network", "domain", "words"),
    [
        (Network.from_layers(layers_of((1, 3, 1), 0, "tanh")), [(0, 1)], "tanh units are smooth"),
        (Network.from_layers(layers_of((1, 3, 1), 0, "step")), [(0, 1)], "step units jump"),
        (Network([tent(1).groups[0], LIFT]), [(0, 1)], "curved"),
        (Network.from_layers(layers_of((3, 3, 1))), [(0, 1)] * 3, "has 3"),
        (tent(1), SQUARE, "the domain has 2"),
        (Network.from_layers([([[1e200]], [0], "relu")] * 2), [(0, 1)], "overflow"),
        ("1-3-1", [(0, 1)], "Expected a Network"),
    ],
)
def test_explanations(network, domain, words):
    with pytest.raises(InputError, match=words):
        regions(network, domain)


def test_the_budget_is_exact_and_ends_the_search():
    assert len(regions(tent(8), [(0, 1)], most=256)) == 256
    with pytest.raises(TooManyRegions, match="more than 255 "):
        regions(tent(8), [(0, 1)], most=255)
    for network, domain in (tent(60), ((0, 1),)), (tangents(3000), ((-50, 50),) * 2):
        with pytest.raises(TooManyRegions):
            for slices, _ in enumerate(iter_regions(network, domain, 10_000)):
                assert slices < 1000


def test_the_report_counts_them(tmp_path, capsys):
    def report(network):
        explorer.save(network, tmp_path / "n.nnx", domain=[(0, 1)])
        assert main(["report", str(tmp_path / "n.nnx"), "--json"]) == 0
        facts = json.loads(capsys.readouterr().out)
        return [facts[name] for name in ("regions", "pieces", "region_bound", "regions_note")]

    assert report(tent(8)) == [256, 256, 3**8, None]
    assert report(Network.from_layers(layers_of((1, 3, 1), 0, "tanh"))) == [None] * 4
    count, pieces, _, note = report(tent(22))
    assert (count, pieces) == (None, None)
    assert "more than 2,100,000" in note
