from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from explorer import InputError
from explorer.analysis.separability import separation, verdict
from explorer.targets.data import Data
from explorer.targets.expressions import parse_boolean, preset
from explorer.targets.truth import TruthTable
from explorer.topics.logic.proofs import explain_separation


def proven(points, labels):
    """Checks either answer in fractions. Each is a proof, so no other oracle is needed."""
    found = separation(points, labels)
    rows, labels = [[*map(Fraction, row)] for row in np.asarray(points).tolist()], np.ravel(labels) == 1
    if found.separable:
        sums = [sum(w * x for w, x in zip(found.weights, row, strict=True)) for row in rows]
        assert [total >= found.threshold for total in sums] == labels.tolist()
        assert np.array_equal(found.network(points)[:, 0], labels) != found.delicate
        return found
    true, false = found.witness.true, found.witness.false
    assert labels[list(true)].all() and not labels[list(false)].any()
    assert all(type(m) is int and m > 0 for m in (true | false).values())
    assert sum(true.values()) == sum(false.values()) > 0
    for x in zip(*rows, strict=True):
        assert sum(m * x[r] for r, m in true.items()) == sum(m * x[r] for r, m in false.items())
    assert len(true | false) <= max(4, len(rows[0]) + 2)
    return found


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize(("inputs", "published"), [(1, 4), (2, 14), (3, 104)])
def test_all_small_functions_against_oeis_a000609(inputs, published, signed):
    tables = [TruthTable("".join(column), signed) for column in product("01", repeat=2**inputs)]
    answers = [proven(table.points, table.values) for table in tables]
    assert sum(answer.separable for answer in answers) == published
    assert all(abs(w) <= 2 for answer in answers for w in answer.weights)
    assert not any(answer.delicate for answer in answers)


def test_twelve_inputs():
    points = preset("AND", 12).points
    assert proven(points, points.sum(axis=1) > 6).weights == (1,) * 12
    assert max(proven(points, np.arange(4096) > 0b010101010101).weights) <= 144
    late = (points[:, :2].all(axis=1)) | (points[:, 2:4].all(axis=1))
    assert sum(proven(points, late).witness.true.values()) == 2


@pytest.mark.parametrize("seed", range(60))
def test_degenerate_and_badly_scaled_points(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 30), random.integers(1, 5)
    points = random.integers(-2, 3, shape) if seed % 2 else random.normal(size=shape)
    labels = points @ random.normal(size=shape[1]) + random.normal(size=shape[0]) * (seed % 3) > 0
    proven(points * random.choice([1, 0.1, 1e-90, 1e90, 0], shape[1]) + random.choice([0, 0, 1e9]), labels)


def test_the_last_bit_decides():
    for middle, separable in (0.5, False), (np.nextafter(0.5, 1), True):
        assert proven([(0, 0), (0.5, middle), (1, 1)], [0, 1, 0]).separable == separable
    assert proven([[1], [np.nextafter(1, 2)]], [0, 1]).separable
    assert proven([[0], [5e-324], [1e100]], [0, 1, 1]).separable
    assert proven([[0.3], [0.3]], [0, 1]).witness.true == {1: 1}
    assert separation(np.empty((0, 2)), []).separable


def test_one_stray_point_among_many():
    points = np.random.default_rng(0).random((100_000, 2))
    labels = points @ [2, 3] >= 2
    found = separation(points, labels)
    assert np.array_equal(found.network(points)[:, 0], labels)
    stray = np.hypot(*(points - 0.8).T).argmin()
    labels[stray] = False
    assert stray in separation(points, labels).witness.false


def test_answers_are_written_out():
    xor, gate = preset("XOR", 2), parse_boolean("p & ~q")
    assert explain_separation(xor, verdict(xor))[1:-1] == [
        "(0, 1) is true, so w₂ ≥ θ",
        "(1, 0) is true, so w₁ ≥ θ",
        "(0, 0) is false, so 0 < θ",
        "(1, 1) is false, so w₁ + w₂ < θ",
        "The rows with ≥ add up to w₁ + w₂ ≥ 2θ",
        "The rows with < add up to w₁ + w₂ < 2θ",
    ]
    assert explain_separation(gate, verdict(gate))[1] == "It fires when p − q ≥ 1."
    data = Data(np.array([[0.1], [0.4], [1.0]]), np.array([[1.0], [0], [1]]), ("x",), ("in", "out"))
    lines = explain_separation(data, verdict(data))
    assert lines[1] == "(0.1) is out, so 0.1w₁ ≥ θ  (×\u00a00.6667)" and "rounded" in lines[-1]


def test_what_is_not_two_classes_is_refused():
    with pytest.raises(InputError, match="two classes"):
        verdict(Data(np.eye(2), np.ones((2, 1)), ("x", "y")))
    with pytest.raises(InputError, match="24 inputs"):
        separation(np.eye(25), [0] * 25)
