import tracemalloc

import numpy as np

import explorer
from explorer.document.document import Document
from explorer.document.history import History
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.network import edits
from explorer.network.graph import graph
from explorer.targets.formula import Formula


def fingerprint(document):
    flat = graph(document.network)
    return hash((flat.neurons.tobytes(), flat.links.tobytes()))


def test_a_long_history_holds_few_copies_and_loses_nothing():
    rng = np.random.default_rng(0)
    network = explorer.towers("x", [(0, 1)], 1000)
    history = History(Document(Scene(None, ((0, 1),), Model(network=network))))
    states = [fingerprint(history.present)]
    tracemalloc.start()
    for step in range(150):
        neuron = rng.choice(network.groups[1].neurons)
        network = (
            edits.set_weights(network, 0, neuron, step) if step % 3 else edits.remove_neurons(network, neuron)
        )
        history.push(Document(history.present.scene.with_network(network)))
        states.append(fingerprint(history.present))
        list(history.pack())
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 30 * 8 * network.parameter_count
    for move, expected in ((history.undo, states[-2::-1]), (history.redo, states[1:])):
        for state in expected:
            move()
            list(history.pack())
            assert fingerprint(history.present) == state


def test_packed_steps_come_back_from_beyond_one_whose_target_is_refused():
    scene = Scene(None, ((0, 1),), Model(network=explorer.towers("x", [(0, 1)], 100)))
    history = History(Document(scene))
    for text in ("1/x", "x", "2x", "3x", "4x"):
        history.push(Document(scene.with_target(Formula(text), scene.domain)))
    assert list(history.pack())
    while history.can_undo:
        history.undo()
    assert fingerprint(history.present) == fingerprint(Document(scene))
