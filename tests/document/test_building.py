import json

import numpy as np
import pytest

from explorer.constructions.blocks import TITLES
from explorer.document import arrangement, building, clipboard, file, wiring
from explorer.document.arrangement import members, parts_of
from explorer.document.document import Document, blank_document, default_document
from explorer.document.history import History
from explorer.errors import InputError
from explorer.figures.context import PlotContext
from explorer.figures.diagram.captions import weight_labels
from explorer.figures.diagram.drawing import diagram
from explorer.figures.diagram.layout import HALF, lay_out
from explorer.figures.themes import LIGHT
from explorer.network.graph import graph


def dense(text):
    return building.with_dense(blank_document().scene, text)


def weights(scene):
    return {(s, t): w for s, t, w in graph(scene.network).links.tolist()}


def state(scene):
    return graph(scene.network).neurons.tolist(), weights(scene), scene.model.parts, scene.domain


def by_hand(scene, point):
    """The outputs, neuron by neuron."""
    flat, links = graph(scene.network), weights(scene)
    known = dict(zip(flat.with_role("input").tolist(), point, strict=True))

    def value(neuron):
        if neuron not in known:
            z = sum(w * value(s) for (s, t), w in links.items() if t == neuron)
            known[neuron] = float(flat.activation(neuron)(z + flat.neurons["bias"][flat.places([neuron])])[0])
        return known[neuron]

    return [value(neuron) for neuron in flat.with_role("output").tolist()]


def random_edit(scene, random):
    def pick(options):
        return options[random.integers(len(options))]

    parts, pairs = parts_of(scene), list(weights(scene))
    item = pick([*building.PLAIN, *TITLES])
    edits = [lambda: building.add_item(scene, item, count=3 if item == "layer" else 1)] * 3
    if parts:
        a, b = (members(scene, pick(parts)) for _ in range(2))
        edits += [lambda: wiring.add_links(scene, a, b)] * 4 + [
            lambda: building.remove_neurons(scene, a[:1]),
            lambda: building.grow_layer(scene, pick(parts)),
            lambda: clipboard.duplicate_neurons(scene, a),
            lambda: clipboard.paste_neurons(scene, clipboard.copy_neurons(scene, np.union1d(a, b))),
            lambda: arrangement.move_parts(scene, a, 30, -20),
            lambda: arrangement.ungroup_parts(scene, a),
            lambda: arrangement.group_into_layer(scene, np.union1d(a, b)),
            lambda: arrangement.tidy_parts(scene),
        ]
    if pairs:
        edits.append(lambda: wiring.remove_links(scene, [pick(pairs)]))
    return pick(edits)()


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_keep_other_weights_and_survive_undo_and_saving(seed, tmp_path):
    random, history = np.random.default_rng(seed), History(Document(dense(["2-3-1", "2-14-12-1"][seed % 2])))
    states = [state(history.present.scene)]
    for step in range(40):
        before = history.present.scene
        if history.can_undo and random.random() < 0.2:
            history.undo()
            states.pop()
            assert state(history.present.scene) == states[-1]
            continue
        try:
            scene = random_edit(before, random)
        except InputError:
            continue
        old, new = weights(before), weights(scene)
        assert all(new[pair] == old[pair] for pair in old.keys() & new.keys())
        assert sorted(n for part in parts_of(scene) for n in members(scene, part)) == list(
            scene.network.neurons
        )
        history.push(Document(scene))
        list(history.pack())
        states.append(state(scene))
        if step % 5 == 0:
            file.write(history.present, tmp_path / "a.nnx")
            assert state(file.read(tmp_path / "a.nnx").scene) == states[-1]
            diagram(PlotContext(scene, scene.network, LIGHT, (600, 400)), lay_out(scene))
            if scene.network.inputs and scene.network.outputs:
                point = random.random(scene.network.inputs)
                assert scene.network([point])[0] == pytest.approx(by_hand(scene, point))
    for earlier in reversed(states[:-1]):
        history.undo()
        assert state(history.present.scene) == earlier


def test_every_unit_of_a_dense_network_turns_inside_the_domain():
    scene = building.with_dense(blank_document().scene.with_target(None, ((100.0, 101.0),)), "2-8-8-1")
    axis = np.linspace(100, 101, 40)
    sums = scene.network.unit_values(np.arange(2, 18), axis, axis, activated=False).reshape(-1, 16)
    assert (sums.min(axis=0) < 0.01).all() and (sums.max(axis=0) > -0.01).all()
    assert scene.network.parameter_count == 24 + 72 + 9


@pytest.mark.parametrize(
    ("text", "cause"),
    [("2", "such as"), ("2-0-1", "such as"), ("2-9999-9999-1", "links"), ("2-99999999999-1", "neurons")],
)
def test_bad_sizes_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        dense(text)


@pytest.mark.parametrize("links", [[[0, 1, 1], [1, 0, 1]], [[0, 7, 1]], [[0, 1, "NaN"]], [[-1, 0, 1]], None])
def test_a_bad_clipboard_is_refused(links):
    scene = dense("1-2-1")
    clip = json.loads(clipboard.copy_neurons(scene, np.array([1, 2])))
    with pytest.raises(InputError):
        clipboard.paste_neurons(scene, json.dumps(clip | {"links": links}))


def test_a_layer_grows_without_changing_the_outputs_or_moving_a_node():
    scene = dense("2-4-1")
    grown, points = building.grow_layer(scene, parts_of(scene)[1]), np.random.default_rng(0).random((9, 2))
    assert grown.network.parameter_count == 21
    assert grown.network(points) == pytest.approx(scene.network(points))
    assert {node.at for node in lay_out(scene).nodes} < {node.at for node in lay_out(grown).nodes}


def test_all_weights_of_2_4_1_are_shown_apart():
    scene = dense("2-4-1")
    places = np.array([label.at for label in weight_labels(scene, lay_out(scene), LIGHT)])
    assert len(places) == 12
    assert (abs(places[:, None] - places) < (30, 14)).all(axis=-1).sum() == 12


def test_a_skip_link_goes_round_the_nodes_and_stays_in_the_picture():
    scene = wiring.add_links(dense("1-3-3-1"), np.array([0]), np.array([7]))
    layout = lay_out(scene)
    path = layout.paths[layout.wires.index(*layout.wires_of({(0, 7)}))]
    drawing = diagram(PlotContext(scene, scene.network, LIGHT, (600, 400)), layout)
    xs = np.linspace(path[1, 0], path[-2, 0], 200)
    fine = np.column_stack([xs, np.interp(xs, *path.T)])
    assert abs(fine[:, None] - layout.centres).max(axis=-1).min() > HALF
    assert drawing.y[0] < path[:, 1].min() and path[:, 1].max() < drawing.y[1]


def test_a_recipes_places_are_forgotten_when_its_network_changes():
    scene = arrangement.move_parts(default_document().scene, np.array([0]), 0, 50)
    assert scene.model.recipe and parts_of(scene)[0].at == (0, 50)
    flat = scene.with_target(type(scene.target)("x"), ((0.0, 1.0),))
    assert [part.size for part in parts_of(flat)] == [1, 32, 1]
