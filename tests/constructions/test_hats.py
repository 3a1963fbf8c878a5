"""ReLU surfaces on triangles that adapt to the target."""

import numpy as np
import pytest
from matplotlib.tri import LinearTriInterpolator, Triangulation

import explorer
from explorer import cli
from explorer.constructions.hats import faceted_surface
from explorer.constructions.triangle_bounds import bound_facets
from explorer.constructions.within import Within
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.groups import dense
from explorer.targets.formula import Formula

ARTICLE = "sin(2x) sin(2y) + cos(x) cos(y) + x + y"
SQUARE, UNIT = ((-3.0, 3.0),) * 2, ((0.0, 1.0),) * 2


def plainly(network, points):
    values = {network.groups[0].id: points}
    for group in network.groups[1:]:
        z = group.bias + sum(values[link.source] @ dense(link.weights) for link in group.links)
        values[group.id] = z if group.role == "output" else z.clip(0)
    return z


def scattered(domain, count=3000):
    return np.random.default_rng(0).uniform(*np.transpose(domain), (count, 2))


def test_the_surface_of_the_article_takes_few_units():
    found = explorer.approximate(ARTICLE, SQUARE, 0.05, "relu")
    x, y = np.ix_(*[np.linspace(-3, 3, 701)] * 2)
    wanted = np.sin(2 * x) * np.sin(2 * y) + np.cos(x) * np.cos(y) + x + y
    worst = abs(found.network.on_grid(x.ravel(), y.ravel())[..., 0] - wanted).max()
    assert 0.04 < worst <= found.bound <= 0.05
    assert found.network.hidden_units <= 1300 and found.network.hidden_layers == 2
    assert found.note == f"{found.count:,} triangles"


@pytest.mark.parametrize(
    ("text", "domain", "error", "most"),
    [
        ("x y, sin(3x) - y^2", UNIT, 0.01, 250),
        ("abs(x - 0.3y)", SQUARE, 0.02, 500),
        ("max(sin x, cos y)", SQUARE, 0.03, 700),
        ("sqrt(x y)", UNIT, 0.03, 600),
        ("sin(3y) + 0x", SQUARE, 0.01, 300),
        ("sin(x) + y^2", ((0.0, 60.0), (0.0, 1.0)), 0.05, 900),
        ("1e6 + sin(x y)", ((1000.0, 1000.01), (-0.002, 0.001)), 0.01, 100),
        ("0.01 sign(x - 0.2y) + y^2", SQUARE, 0.1, 150),
        ("sin(32 pi x) sin(32 pi y)", UNIT, 0.3, 1500),
    ],
)
def test_the_network_is_the_interpolant_on_its_triangles_and_within_its_bound(text, domain, error, most):
    target, points = Formula(text), scattered(domain)
    network, triangles, bound = faceted_surface(target, domain, error)
    given = plainly(network, points)
    assert abs(given - target(points)).max() <= bound <= error and network.hidden_units <= most
    # Matplotlib refuses triangles that overlap, and a corner on another's side would show as a crack.
    nodes, index = np.unique(triangles[..., :2].reshape(-1, 2), axis=0, return_inverse=True)
    low, sides = np.array(domain)[:, 0], np.ptp(domain, axis=1)
    mesh = Triangulation(*((nodes - low) / sides).T, index.reshape(-1, 3))
    for heights, own in zip(target(nodes).T, given.T, strict=True):
        between = LinearTriInterpolator(mesh, heights)(*((points - low) / sides).T)
        np.testing.assert_allclose(own, between.filled(np.nan), rtol=0, atol=1e-6)


def test_a_bump_that_no_sample_meets_is_found_and_costs_little():
    found = explorer.approximate("exp(-1e6((x - 0.31)^2 + (y - 0.77)^2))", SQUARE, 0.05, "relu")
    near = scattered(((0.307, 0.313), (0.767, 0.773)))
    wanted = np.exp(-1e6 * ((near - [0.31, 0.77]) ** 2).sum(axis=1))
    assert abs(found.network(near)[:, 0] - wanted).max() <= found.bound <= 0.05
    assert found.network.hidden_units < 250


@pytest.mark.parametrize(("text", "most"), [("2x - y + 1", 0), ("7 + 0 x y", 0), ("abs(x - y)", 3)])
def test_what_is_flat_already_is_exact(text, most):
    found = explorer.approximate(text, SQUARE, 1e-7, "relu")
    assert found.network.hidden_units <= most and found.bound < 1e-8


def test_a_facet_is_not_proven_nearer_than_it_is():
    """On this triangle x² + y² is ½ below its facet, in the middle of the longest side."""
    corners, heights = np.array([[[0.0, 0], [1, 0], [0, 1]]]), np.array([[[0.0], [1], [1]]])
    bounds = [bound_facets(Formula("x^2 + y^2"), UNIT, corners, heights, limit)[0] for limit in (0.499, 0.52)]
    assert bounds[0] == np.inf and 0.5 <= bounds[1] <= 0.52


def test_the_size_goes_as_one_over_the_error_and_a_refusal_says_so():
    units = Within(0.005, "relu").build(Formula(ARTICLE), SQUARE).hidden_units
    assert units < 10 * Within(0.05, "relu").build(Formula(ARTICLE), SQUARE).hidden_units
    with pytest.raises(InputError, match=r"about [\d,]+ ReLUs") as refusal:
        explorer.approximate(ARTICLE, SQUARE, 5e-6, "relu")
    expected = int(str(refusal.value).split("about ")[1].split()[0].replace(",", ""))
    assert expected == pytest.approx(1000 * units, rel=0.3)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [("x > y", 0.7, "jumps by 1.*above 1"), ("1/(x - y)", 0.1, "x = "), ("x y", 1e-15, "rounding")],
)
def test_what_cannot_be_followed_is_refused(text, error, message):
    with pytest.raises(InputError, match=message):
        explorer.approximate(text, UNIT, error, "relu")


@pytest.mark.parametrize("edited", [False, True])
def test_the_fast_sum_of_pyramids_is_the_plain_one_outside_the_domain_too(edited):
    network = Within(0.0015, "relu").build(Formula("sin(3x) cos(4y), x y"), ((-1.0, 1.0), (0.0, 1.5)))
    if edited:  # One hat grows, and another tilts, so that it is no pyramid.
        hats = network.groups[2].neurons
        network = edits.set_weights(edits.set_biases(network, hats[5], 3.0), 0, hats[9], 1.0)
    xs, ys = np.linspace(1.3, -1.2, 30), np.linspace(-0.2, 1.7, 31)
    points = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1).reshape(-1, 2)
    wanted = plainly(network, points)
    assert network.hidden_units > 3000
    np.testing.assert_allclose(network.on_grid(xs, ys).reshape(-1, 2), wanted, atol=1e-9)
    np.testing.assert_allclose(network(points), wanted, atol=1e-9)


def test_it_is_built_on_the_command_line(tmp_path, capsys):
    words = ["build", "relu", "--target", "x y", "--domain=0:1,0:1", "--error", "0.01"]
    assert not cli.main([*words, "-o", str(tmp_path / "a.nnx")])
    assert "triangles" in capsys.readouterr().out
    assert explorer.load(tmp_path / "a.nnx").scene.model.recipe == Within(0.01, "relu")
