import numpy as np
import pytest
from scipy.special import expit

from explorer.analysis.proof import prove
from explorer.analysis.proof.strips import frame
from explorer.analysis.proof.towers import towers
from explorer.constructions.partition import towers_within
from explorer.constructions.towers import Towers
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.targets.formula import Formula
from explorer.work import finish

LINE, PLANE = ((-1.0, 2.0),), ((-1.0, 2.0), (0.5, 1.5))
CURVE, HILLS = Formula("0.5 + 0.4sin(5x)"), Formula("0.5 + 0.4sin(2x + 3y) cos(x y)")
PAIR = Formula("sin(2x + 3y); x y")
BOX, BOX4 = (*PLANE, (-0.5, 0.7)), (*PLANE, (-0.5, 0.7), (2.0, 3.0))
CLOUD, CLOUD4 = Formula("0.5 + 0.4sin(2x + 3y) cos(x z)"), Formula("sin(x1 + x2 x3) + x4/2; x1 x4/4")
DOMAINS = {1: LINE, 2: PLANE, 3: BOX, 4: BOX4}
TARGETS = {(1, 1): CURVE, (2, 1): HILLS, (2, 2): PAIR, (3, 1): CLOUD, (4, 2): CLOUD4}
"""By the numbers of inputs and outputs."""
KINDS = {
    "steps": lambda: Towers(40).build(CURVE, LINE),
    "soft steps": lambda: Towers(40, 1.0, sigmoid_output=True).build(CURVE, LINE),
    "hard steps": lambda: Towers(40, hard=True).build(CURVE, LINE),
    "sealed": lambda: Towers(9).build(PAIR, PLANE),
    "soft sealed": lambda: Towers(7, 3.0, sigmoid_output=True).build(HILLS, PLANE),
    "sharp sealed": lambda: Towers(17, 1000.0).build(HILLS, PLANE),
    "a hard wall": lambda: edits.set_activation(Towers(17).build(HILLS, PLANE), [9], Activation("step")),
    "hard sealed": lambda: Towers(9, hard=True).build(HILLS, PLANE),
    "textbook": lambda: Towers(7, form="textbook").build(PAIR, PLANE),
    "hard textbook": lambda: Towers(7, form="textbook", hard=True).build(HILLS, PLANE),
    "adaptive": lambda: towers_within(PAIR, PLANE, 0.35)[0],
    "sealed boxes": lambda: Towers(6).build(CLOUD, BOX),
    "soft sealed boxes": lambda: Towers(4, 4.0, sigmoid_output=True).build(CLOUD, BOX),
    "hard textbook boxes": lambda: Towers(4, form="textbook", hard=True).build(CLOUD, BOX),
    "textbook boxes": lambda: Towers(4, form="textbook").build(CLOUD, BOX),
    "adaptive boxes": lambda: towers_within(CLOUD, BOX, 0.2)[0],
    "four sealed": lambda: Towers(3, 40.0).build(CLOUD4, BOX4),
    "four hard": lambda: Towers(3, hard=True).build(CLOUD4, BOX4),
    "four adaptive": lambda: towers_within(CLOUD4, BOX4, 0.6)[0],
}


def plainly(network, points):
    """Every unit at every point, without the fast paths."""
    rules = {"sigmoid": expit, "step": lambda z: (z >= 0) * 1.0, "tanh": np.tanh, "identity": lambda z: z}
    values = {network.groups[0].id: points}
    for group in network.groups[1:]:
        z = sum((values[link.source] @ link.weights for link in group.links), np.zeros((len(points), 1)))
        values[group.id] = rules[group.activation.name](z + group.bias)
    return values[group.id]


def edited(network, rng):
    """One hidden unit gets another bias, weight or activation, or is removed."""
    group = rng.choice([group for group in network.groups if group.role == "hidden" and group.links])
    unit = rng.integers(group.size)
    name, change = group.neurons[[unit]], rng.integers(4)
    if change == 0:
        return edits.set_biases(network, name, group.bias[unit] * rng.uniform(0.8, 1.2))
    if change == 1:
        own = np.eye(group.size)[unit]
        link = max(group.links, key=lambda link: np.abs(link.weights @ own).max())
        weights = link.weights @ own
        source = next(other for other in network.groups if other.id == link.source)
        row = np.abs(weights).argmax()
        return edits.set_weights(
            network, source.neurons[[row]], name, weights[row] * rng.choice([-1, 0.1, 1.1])
        )
    if change == 2:
        return edits.set_activation(network, name, Activation(rng.choice(["step", "sigmoid", "tanh"])))
    return edits.remove_neurons(network, name)


@pytest.mark.parametrize("kind", KINDS)
@np.errstate(all="ignore")
def test_enclosures_hold_on_walls_and_corners_and_after_edits(kind):
    rng, network = np.random.default_rng(len(kind)), KINDS[kind]()
    domain = DOMAINS[network.inputs]
    for _ in range(7):
        cover = finish(towers(network, domain))
        low, high = cover.boxes()
        assert np.prod(high - low, axis=1).sum() == pytest.approx(np.ptp(domain, axis=1).prod(), rel=1e-12)
        # Parts of the first boxes, of all sizes, that lean on their sides and so on the walls.
        chosen = rng.integers(len(low), size=300)
        low, high = low[chosen], high[chosen]
        shares = rng.choice([0, 0, 0.001, 0.02, 0.45, 0.5, 0.55, 0.9, 0.99, 1, 1], (2, *low.shape))
        shares[0] *= 0.999  # Halving never leaves only a box's far side.
        low, high = (low + np.sort(shares, axis=0) * (high - low)).clip(low, high)
        strip, (centre, radius) = cover.enclose(low, high), frame(low, high)
        for share in 0, 1, rng.integers(2, size=low.shape), rng.random(low.shape):
            points = (low + share * (high - low)).clip(low, high)
            values = plainly(network, points)
            assert ((strip.low <= values) & (values <= strip.high)).all()
            offsets = np.nan_to_num((points - centre) / radius).T[..., None]
            assert (np.abs(values - strip.value - (strip.rise * offsets).sum(axis=0)) <= strip.slack).all()
        network = edited(network, rng)


@pytest.mark.parametrize("kind", KINDS)
def test_the_bound_is_tight_and_never_below_a_sample(kind):
    network = KINDS[kind]()
    target, domain = TARGETS[network.inputs, network.outputs], DOMAINS[network.inputs]
    axes = [np.linspace(*side, [25_201, 505, 37, 13][network.inputs - 1]) for side in domain]
    proof = prove(network, target, domain)
    assert proof.tight
    assert proof.bound >= np.abs(network.on_grid(*axes) - target.on_grid(*axes)).max()


@pytest.mark.parametrize(
    ("target", "domain", "error"), [(HILLS, PLANE, 0.04), (CLOUD, BOX, 0.08), (CLOUD4, BOX4, 0.4)]
)
def test_adaptive_towers_are_proven_within_their_error(target, domain, error):
    network, _ = towers_within(target, domain, error)
    assert prove(network, target, domain, enough=error).bound <= error


def test_the_work_grows_as_the_towers_do():
    work = []
    for error in 0.06, 0.015:
        network, count = towers_within(HILLS, PLANE, error)
        cover = finish(towers(network, PLANE))
        work.append(len(cover.boxes()[0]) * cover.cost / count)
    assert work[1] < 1.3 * work[0]
    few, many = (finish(towers(Towers(count).build(CURVE, LINE), LINE)).cost for count in (100, 10_000))
    assert many < 1.3 * few


def test_a_plane_is_read_as_a_grid_though_its_inner_corners_have_no_weight():
    network = Towers(32).build(Formula("x + y"), PLANE)
    assert len(finish(towers(network, PLANE)).boxes()[0]) == 32**2
