from typing import Annotated

import numpy as np
import pytest
from msgspec.structs import replace

from explorer.constructions.blocks import Block
from explorer.constructions.parameters import Parameter
from explorer.constructions.towers import Towers
from explorer.document import building
from explorer.document.document import LabelledScene, Step, blank_document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.sweeps import all_sweeps, main_sweep, parse_sweep, sweeps
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.work import finish

UNIT = ((0.0, 1.0),)
TOWERS = Scene(Formula("sin(6x)"), UNIT, Model(Towers(8)))


def by_hand(*layers):
    network = Network.from_layers(layers)
    return Scene(None, UNIT * network.inputs, Model(None, network))


def test_the_default_is_the_first_slider_and_no_count_comes_twice():
    sweep = parse_sweep("", TOWERS)
    assert list(sweeps(TOWERS)) == ["count", "steepness"]
    assert (sweep.name, sweep.values[:3], sweep.values[-1], len(sweep.values)) == (
        "count",
        [1, 2, 3],
        200,
        60,
    )
    assert (np.diff(sweep.values) > 0).all()
    assert parse_sweep("count=5:2", TOWERS).values == [5, 4, 3, 2]
    assert parse_sweep("Steepness = 1:1e3:4", TOWERS).values == [1, 10, 100, 1000]
    assert sweep.apply(TOWERS, sweep.values[6]).network.parameter_count == 3 * 14 + 1


def test_a_new_recipe_needs_only_its_declaration():
    class Tilted(Towers, frozen=True):
        tilt: Annotated[float, Parameter("Tilt", "", -1, 3)] = 0.0

    scene = TOWERS.with_recipe(Tilted())
    sweep = parse_sweep("tilt", scene)
    assert (sweep.start, sweep.stop, sweep.apply(scene, 2.0).model.recipe.tilt) == (-1, 3, 2)


def test_weights_and_biases_go_by_the_names_of_their_neurons():
    small = by_hand(([[2, 3]], [0, 1], "relu"), ([[1], [1]], [0], "identity"))
    assert list(sweeps(small))[:3] == ["weight.x.h1", "bias.h1", "weight.x.h2"]
    large = by_hand((np.ones((1, 30)), np.zeros(30), "relu"), (np.ones((30, 1)), [0], "identity"))
    assert not sweeps(large)
    for name, output in (("weight.h17.out", 29 * 0.5 + 4 * 0.5), ("bias.h30", 30 * 0.5 + 4)):
        assert parse_sweep(name, large).apply(large, 4).network([[0.5]])[0, 0] == pytest.approx(output)
    for name in ("", "bias.x", "weight.h1.h2", "bias.h31"):
        with pytest.raises(InputError, match="no slider"):
            parse_sweep(name, large)


def test_a_block_is_on_offer_whether_or_not_it_is_selected():
    scene = building.add_item(blank_document().scene, "tower")
    scene = replace(scene, view=replace(scene.view, selected=()))
    after = parse_sweep("block1.height", scene).apply(scene, -1.5)
    assert [part.block for part in after.model.parts if part.block] == [
        replace(Block.sized("tower", UNIT), height=-1.5)
    ]


def test_slices_and_the_camera():
    scene = by_hand((np.ones((3, 30)), np.zeros(30), "relu"), (np.ones((30, 1)), [0], "identity"))
    held, turn = sweeps(scene).values()
    assert held.apply(scene, held.values[-1]).fixed == (0.5, 0.5, 1)
    assert turn.values == list(range(-58, 302, 6))
    assert turn.caption(-58) == "Azimuth = −58°"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cuont", "Choose from count, steepness"),
        ("count=1", "from:to"),
        ("count=0:5", "whole numbers from 1 to 1,000,000"),
        ("count=1.5:5", "whole numbers"),
        ("count=3:3", "differ"),
        ("count=1:9:1e9", "2 to 600"),
        ("count=1:9:2.5", "whole number of frames"),
        ("steepness=1:many", "not a number"),
    ],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_sweep(text, TOWERS)


def test_a_steps_main_sweep_is_the_lecturers_choice_or_else_the_scenes_first():
    step = Step("Towers", TOWERS, ("2d",))
    assert (main_sweep(step).name, main_sweep(step).value) == ("count", 8)
    live = replace(step, sliders=("steepness=2:50", "count=1:9"))
    assert (main_sweep(live).name, main_sweep(live).stop) == ("steepness", 50)
    assert main_sweep(replace(live, sweep="count=3:5")).values == [3, 4, 5]
    assert main_sweep(replace(step, task="Drag Steepness, and watch the towers.")).name == "steepness"
    assert main_sweep(replace(live, kind="title")) is None
    assert main_sweep(replace(step, beside=(LabelledScene(label="Again", scene=TOWERS),))) is None
    wide = by_hand((np.ones((2, 40)), np.zeros(40), "relu"), (np.ones((40, 1)), [0], "identity"))
    assert list(sweeps(wide)) == ["azimuth"] and main_sweep(replace(step, scene=wide)) is None
    with pytest.raises(InputError, match="no slider 'knots'"):
        main_sweep(replace(step, sweep="knots"))


def test_every_sweep_on_offer_is_read_back_by_its_name_and_knows_its_value():
    scene = by_hand(([[2], [3]], [-4], "step")).with_view(thresholds=True)
    offered = finish(all_sweeps(scene, scene))
    assert sorted(sweep.value for sweep in offered.values() if not sweep.cyclic) == [2, 3, 4]
    assert all(parse_sweep(name, scene).value == sweep.value for name, sweep in offered.items())
    lowered = offered["threshold.out"].apply(scene, 1)
    assert (scene.network([[1, 0]]).item(), lowered.network([[1, 0]]).item()) == (0, 1)
