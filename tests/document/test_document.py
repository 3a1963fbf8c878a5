from explorer import Network
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.gallery import gallery


def test_an_example_with_fewer_inputs_keeps_a_hand_built_network():
    network = Network.from_layers([([[1], [2]], [0], "tanh")])
    example = next(each for each in gallery() if len(each.domain) == 1)
    scene = Scene(None, ((0, 1), (5, 6)), Model(network=network)).with_example(example)
    assert scene.network is network and scene.domain == (*example.domain, (5, 6))
