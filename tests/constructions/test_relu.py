import numpy as np
import pytest

import explorer
from explorer.analysis.error import measure
from explorer.analysis.profiles import profile
from explorer.cli import main
from explorer.constructions.barron import Barron
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.lookup import Lookup
from explorer.constructions.relu import Interpolant, Sawtooth, Tent
from explorer.constructions.ridges import Ridges
from explorer.constructions.towers import Towers
from explorer.document.document import blank_document, default_document
from explorer.document.logic import new_table
from explorer.document.model import RECIPES
from explorer.engine.sweeps import parse_sweep
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.targets.gallery import gallery

UNIT = ((0.0, 1.0),)


@pytest.mark.parametrize("pieces", [1, 7, 10_000])
def test_the_interpolant_is_numpys(pieces):
    network = Interpolant(pieces).build(Formula("sin(2x)+x"), ((-3, 2),))
    knots, x = np.linspace(-3, 2, pieces + 1), np.linspace(-3, 2, 301)
    assert network.hidden_units == pieces
    assert network(x[:, None])[:, 0] == pytest.approx(
        np.interp(x, knots, np.sin(2 * knots) + knots), abs=1e-9
    )


def test_the_interpolant_of_data_passes_through_the_means_at_its_knots():
    data = Data(np.array([[0], [0.45], [0.55], [1.0]]), np.array([[1], [2], [4], [0.0]]), ("x",))
    assert Interpolant(2).build(data, UNIT)([[0], [0.5], [1]])[:, 0] == pytest.approx([1, 3, 0])


@pytest.mark.parametrize("k", [1, 2, 8, 20])
def test_the_tent_map_is_a_triangle_wave(k):
    network, x = Tent(k).build(None, ((-1, 3),)), np.random.default_rng(k).random(500)
    assert network.hidden_units == 2 * k
    assert network(4 * x[:, None] - 1)[:, 0] == pytest.approx(1 - abs(x * 2**k % 2 - 1), abs=1e-8)


@pytest.mark.parametrize("k", [10, 11, 12, 15, 20])
@pytest.mark.parametrize("window", [(0, 1), (0.013, 0.871)])
def test_fine_teeth_are_drawn_at_their_full_height_in_every_column(k, window):
    (line,) = profile(Tent(k).build(None, UNIT), None, window, 700, exact=False).network
    assert line.low.max() < 1e-6 and line.high.min() > 1 - 1e-6


@pytest.mark.parametrize("m", [1, 2, 5, 12, 20])
def test_sawtooth_sums_miss_the_square_by_the_published_error(m):
    # Knots and the points midway between them, all exact in binary.
    x = np.arange(2 ** (m + 1) + 1)[:: 1 if m < 20 else 101] / 2 ** (m + 1)
    miss = Sawtooth(m).build(None, UNIT)(x[:, None])[:, 0] - x**2
    assert (miss[::2] == 0).all() and (miss[1::2] == 2.0 ** (-2 * m - 2)).all()


def test_the_search_finds_that_error_on_any_domain():
    domain = ((-1.0, 2.0),)
    assert measure(Sawtooth(4).build(None, domain), Formula("x^2"), domain).worst == pytest.approx(9 / 2**10)


@pytest.mark.parametrize("recipe", [Interpolant(0), Interpolant(10_001), Tent(21), Sawtooth(1.5)])
def test_counts_out_of_range_are_refused(recipe):
    with pytest.raises(InputError, match="whole number from 1 to"):
        recipe.build(Formula("x"), UNIT)


@pytest.mark.parametrize("kind", RECIPES)
def test_no_switch_is_a_dead_end(kind):
    surface = next(example for example in gallery() if len(example.domain) == 2)
    curve = next(example for example in gallery() if len(example.domain) == 1)
    first = default_document().scene
    for start in (first, first.with_example(curve), blank_document().scene, new_table().scene):
        scene = start.with_construction(kind())
        assert scene.model.recipe == kind() and scene.network.outputs == 1
        for other in RECIPES:
            assert scene.with_construction(other()).network.outputs == 1
        suited = kind().suits(Formula(surface.formula), 2)
        heir = kind if suited else {Lookup: Kolmogorov, Barron: Ridges}.get(kind, Towers)
        assert isinstance(scene.with_example(surface).model.recipe, heir)
        for example in (curve, surface):
            assert scene.with_example(example).network.inputs == len(example.domain)


@pytest.mark.parametrize(
    ("words", "recipe", "last"),
    [
        ("interpolant --target sin(x) --domain 0:3 --pieces 5", Interpolant(5), 200),
        ("tent --folds 20", Tent(20), 20),
        ("sawtooth --terms 4", Sawtooth(4), 20),
    ],
)
def test_commands_files_and_sweeps_follow_from_the_declaration(words, recipe, last, tmp_path):
    assert main(["build", *words.split(), "-o", str(tmp_path / "a.nnx")]) == 0
    scene = explorer.load(tmp_path / "a.nnx").scene
    assert scene.model.recipe == recipe and parse_sweep("", scene).values[-1] == last


def test_many_hinges_on_a_grid_sum_as_they_do_one_by_one():
    random, x = np.random.default_rng(0), np.linspace(-4, 4, 501)
    w, b, heights = random.normal(size=(1, 400)), random.normal(size=400), random.normal(size=(400, 2))
    w[0, :5] = 0
    network = Network.from_layers([(w, b, "relu"), (heights, [1, 2], "identity")])
    assert network.on_grid(x) == pytest.approx(
        np.maximum(x[:, None] * w + b, 0) @ heights + [1, 2], abs=1e-11
    )
