"""A stored result lasts exactly as long as it is true."""

import numpy as np
import pytest
from msgspec.structs import replace

import explorer
from explorer.constructions.towers import Towers
from explorer.course import scene_from
from explorer.document import building, logic, points, tuning
from explorer.document.document import Document, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine import runs
from explorer.network.activations import Activation
from explorer.targets.formula import Formula
from explorer.topics import live_numbers
from explorer.topics.cascade import growth
from explorer.topics.depth import shape_comparison
from explorer.work import finish

CONTEST = {"shapes": "2-2-1, 2-3-1", "epochs": 2, "seeds": 1}
LEARNT = {"train": 5, "compare": 2, "contest": CONTEST}


def made(**table):
    return finish(scene_from(table))


def kept(scene):
    training = scene.training
    found = {"losses": training.losses.points, "contenders": training.contenders, "contest": training.contest}
    found["growth"] = training.growth and training.growth.epochs
    return {name for name, result in found.items() if result}


@pytest.fixture(scope="module")
def trained():
    return made(target="x*y", domain="0:1, 0:1", shape={"sizes": "2-3-1"}, **LEARNT)


@pytest.fixture(scope="module")
def grown():
    return made(target={"preset": "XOR"}, grow=1, compare=2)


def stepped(run, scene):
    return [*run(scene).step()][-1].applied(scene)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda s: building.with_dense(s, "2-5-1"), {"contest"}),
        (lambda s: building.add_item(s, "neuron"), {"contest"}),
        (lambda s: tuning.with_biases(s, [2], 7.0), {"contest"}),
        (lambda s: tuning.with_activation(s, [2], Activation("relu")), {"contest"}),
        (lambda s: s.with_recipe(Towers(3)), {"contest"}),
        (
            lambda s: shape_comparison.with_adopted_network(s, s.training.contest.entrants[0].network),
            {"contest"},
        ),
        (runs.with_random_weights, {"contest"}),
        (lambda s: stepped(runs.TrainingRun, s), {"losses", "contest"}),
        (lambda s: stepped(growth.GrowthRun, s), {"growth", "contest"}),
        (lambda s: s.with_target(Formula("x + y"), s.domain), set()),
        (lambda s: s.with_target(s.target, ((0.0, 2.0),) * 2), set()),
        (lambda s: tuning.with_frozen(s, [0], [2], True), {"losses", "contenders", "contest"}),
        (lambda s: s.with_network(s.network), {"losses", "contenders", "contest"}),
    ],
)
def test_an_edit_keeps_only_what_is_still_true(trained, edit, expected):
    assert kept(trained) == {"losses", "contenders", "contest"}
    assert kept(edit(trained)) == expected


def test_a_changed_row_ends_every_result(grown):
    assert kept(grown) == {"growth", "contenders"} and not kept(logic.toggle_row(grown, 0))
    rings = made(target={"set": "rings"}, shape={"sizes": "2-3-1"}, **LEARNT)
    assert len(kept(rings)) == 3
    assert not kept(points.erase_points(rings, rings.target.points[:1], np.array([0.1, 0.1])))


def test_a_cascade_that_is_changed_keeps_its_views_but_not_its_numbers(grown):
    tuned = tuning.with_biases(grown, grown.network.neurons[-1:], 7.0)
    assert tuned.training.growth.network is tuned.network and not kept(tuned)
    assert finish(live_numbers.fill_numbers("{{loss}}", tuned)) == "{{loss}}"
    assert kept(stepped(runs.TrainingRun, grown)) == {"losses"}
    assert building.with_dense(grown, "2-5-1").training.growth is None


def test_a_rewound_run_quotes_the_epoch_on_show(trained):
    losses = trained.training.losses
    rewound = replace(trained, training=replace(trained.training, losses=replace(losses, at=2)))
    assert [finish(live_numbers.value(name, rewound)) for name in ("epochs", "loss")] == [
        2,
        losses.points[2][1],
    ]


def test_a_number_that_an_edit_took_away_is_a_dash_and_a_slow_one_does_not_hold_up_the_rest(trained):
    texts = live_numbers.iter_filled_text(
        "{{hidden}} {{epochs}} {{rows}} {{worst}}", building.with_dense(trained, "2-5-1"), trained
    )
    (first, complete), *_, (last, _) = texts
    assert (first, complete) == ("5 – {{rows}} …", False) and float(last.split()[-1]) > 0


def test_an_export_from_python_warns_of_a_number_that_its_step_lacks(trained, tmp_path):
    talk = Document(trained, (Step("", trained, ("loss",), "{{rows}} rows"),))
    with pytest.warns(UserWarning, match="caption of slide 1: “rows”"):
        explorer.export_figure(talk, tmp_path / "slide.svg", step=1)


def test_the_rounding_left_by_an_exact_fit_is_quoted_as_no_error():
    line = explorer.Network.from_layers([([[0.1]], [0.0], "identity"), ([[3.0]], [0.0], "identity")])
    scene = Scene(Formula("0.3x"), ((0.0, 1.0),), Model(network=line))
    assert line(np.ones((1, 1))) != 0.3 and finish(live_numbers.value("worst", scene)) == 0
