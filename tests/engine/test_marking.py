"""Marks against values worked out by hand, and the ways round a goal that it rules out."""

from zipfile import ZipFile

import numpy as np
import pytest
from msgspec.structs import replace

from explorer.constructions.relu import Interpolant
from explorer.constructions.towers import Towers
from explorer.document import file
from explorer.document.document import Document, Step, for_students
from explorer.document.exercise import Exercise, Goal
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import ComparedRun, Losses, Training
from explorer.document.view import View
from explorer.engine.marking import count_hidden, grade_work
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.activations import STEP, Activation
from explorer.network.curves import ActivationCurve
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.targets.truth import TruthTable
from explorer.work import finish
from tests.analysis import brute

UNIT = ((0.0, 1.0),)
TABLE = TruthTable("0110")
XOR = Network.from_layers([([[1, 1], [1, 1]], [-0.5, -1.5], "step"), ([[1], [-1]], [-0.5], "step")])
LINE = Network.from_layers([([[1]], [0], "identity")])


def mark(goal, work, target=TABLE, domain=None):
    target = Formula(target) if isinstance(target, str) else target
    return finish(grade_work(Exercise("", goal, target, domain or getattr(target, "domain", UNIT)), work))


def test_a_table_counts_rows():
    assert mark(Goal("table", neurons=2), XOR).progress == 1
    either = Network.from_layers([([[1], [1]], [-0.5], "step")])
    found = mark(Goal("table"), either)
    assert (found.met, found.progress, found.lines) == (False, 0.75, ("3 of 4 rows right.",))
    assert mark(Goal("accuracy", 0.75), either).met


def test_errors_are_those_of_calculus():
    """x - x² peaks at 1/4 and has the mean 1/6. At 0, ¼, ½ and ¾ its mean is 5/32."""
    assert mark(Goal("mean", 0.17), LINE, "x^2").value == pytest.approx(1 / 6, abs=1e-5)
    assert mark(Goal("mean", 0.17, points=4), LINE, "x^2").value == pytest.approx(5 / 32)
    assert mark(Goal("worst", 0.25), LINE, "x^2").proven
    missed = mark(Goal("worst", 0.2499), LINE, "x^2")
    assert not missed.met and missed.progress < 1 and missed.value == pytest.approx(0.25)


def test_a_spike_between_samples_does_not_pass():
    found = mark(Goal("worst", 0.1), LINE, "x + exp(-((x - 0.31415926)*1e7)^2)")
    assert not found.met and found.value > 0.1


def test_neurons_and_layers_are_capped():
    assert not mark(Goal("table", neurons=1), XOR).met
    deep = Interpolant().build(Formula("x"), UNIT)
    assert mark(Goal("worst", 0.1, layers=1), deep, "x").met
    assert not mark(Goal("worst", 0.1, layers=0), deep, "x").met


def test_an_output_that_feeds_another_is_a_hidden_neuron():
    network, inputs = edits.add_neurons(edits.EMPTY, 2, "input")
    network, (both, xor) = edits.add_neurons(network, 2, "output", STEP, [-1.5, -0.5])
    network = edits.connect(edits.connect(network, inputs[:, None], [both, xor]), both, xor, -2.0)
    data = Data(TABLE.points, np.array([[0, 0], [0, 1], [0, 1], [1, 0.0]]), ("a", "b"))
    found = mark(Goal("worst", 0.1, neurons=0), network, data)
    assert found.reached and not found.met and count_hidden(network) == (1, 1)
    assert "needs 1 output, and has 2" in mark(Goal("table"), network).faults[0]


def test_lifts_count_only_where_allowed():
    network, inputs = edits.add_neurons(edits.EMPTY, 2, "input")
    network, lift = edits.add_lifts(network, [(0, 1)])
    network, out = edits.add_neurons(network, 1, "output", STEP, -0.5)
    network = edits.connect(network, [*inputs, *lift], out, [1, 1, -2])
    assert mark(Goal("table", neurons=0), network).faults == ("Lifts of the inputs are not allowed.",)
    assert mark(Goal("table", neurons=0, lifts=True), network).met


@pytest.mark.parametrize(
    "unit",
    [Activation.of(ActivationCurve(np.array([-1.0, 0, 1]), np.array([0, 1.0, 0]))), Activation("gaussian")],
)
def test_an_activation_may_not_hold_the_answer(unit):
    network = Network.from_layers([([[1], [1]], [-1], unit)])
    found = mark(Goal("table", neurons=0), network)
    assert found.reached and not found.met and unit.name in found.faults[0]
    assert mark(Goal("table", neurons=0, activations=(unit.name,)), network).met


def test_only_the_exercises_target_and_inputs_count():
    goal = Goal("worst", 0.1)
    assert not mark(goal, Scene(Formula("x"), UNIT, Model(network=LINE)), "x^2").met
    assert mark(goal, Scene(Formula("x^2"), UNIT, Model(Interpolant())), "x^2").met
    assert "another target" in mark(goal, Scene(Formula("x*x"), UNIT, Model(Interpolant())), "x^2").faults[0]
    assert "needs 2 inputs" in mark(Goal("table"), LINE).faults[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Goal("worst", float("nan")),
        lambda: Goal("accuracy", 95),
        lambda: Goal("table", neurons=-1),
        lambda: Goal("table", activations=("relux",)),
        lambda: Exercise("", Goal("table"), Formula("x"), UNIT),
        lambda: Exercise("", Goal("worst", 1), Formula("x*y"), UNIT),
        lambda: Exercise("", Goal("table"), TABLE, TABLE.domain, locked=("everything",)),
    ],
)
def test_what_makes_no_sense_is_refused(make):
    with pytest.raises(InputError):
        make()


def test_the_students_copy_does_not_depend_on_the_solution(tmp_path):
    target = Formula("x^2")
    exercise = Exercise("Fit it.", Goal("worst", 0.1), target, UNIT, Model(network=LINE))
    losses = Losses(((0, 1.0, None),))
    training = Training(losses=losses, contenders=(ComparedRun("Best", XOR, "none", losses),))
    solved = Scene(target, UNIT, Model(Towers(7)), View(picked=(0.3,)), training)
    full = Document(solved, (Step("Answer", solved, ("2d",), notes="Seven towers"),), exercise=exercise)
    bare = replace(full, scene=Scene(None, UNIT, Model(network=LINE)), steps=())

    def stored(document):
        file.write(for_students(document), tmp_path / "copy.nnx")
        with ZipFile(tmp_path / "copy.nnx") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    assert stored(full) == stored(bare)
    copy = file.read(tmp_path / "copy.nnx")
    assert copy.exercise.handed_out and copy.exercise.goal == exercise.goal and copy.scene.target == target
    assert copy.network([[0.3]]) == 0.3


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_a_mean_near_its_goal_is_decided_by_its_true_value(inputs):
    """|sin(20πx)| has the mean 2/π. The usual search is only sure of that to about 1%."""
    zero = Network.from_layers([(np.zeros((inputs, 1)), [0], "identity")])
    text = f"sin(20 pi ({' + '.join('xyz'[:inputs])}))"
    for share, met in ((0.998, False), (1.002, True)):
        found = mark(Goal("mean", 2 / np.pi * share), zero, text, UNIT * inputs)
        assert found.met == met and ("±" in found.result) == (inputs == 3)


def test_a_mean_that_equals_its_goal_meets_it():
    found = mark(Goal("mean", 0.25), Network.from_layers([([[0], [0]], [0], "identity")]), "x y", UNIT * 2)
    assert found.met and found.value == pytest.approx(0.25, rel=1e-4)


def test_textbook_towers_do_not_pass_by_aliasing():
    network = Towers(128, form="textbook").build(Formula("x y"), UNIT * 2)
    _, mean = brute.averages_by_cells(network, Formula("x y"), 128)
    assert not mark(Goal("mean", 0.97 * mean), network, "x y", UNIT * 2).met
