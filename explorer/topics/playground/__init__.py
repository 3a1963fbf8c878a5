"""The playground: a set of points and a small network, which goes on training while it is edited."""

from explorer.constructions.dense import blank_network
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import Training
from explorer.document.view import View
from explorer.engine.runs import with_random_weights
from explorer.learning.settings import Settings
from explorer.targets.sets import rings
from explorer.topics.declaration import TopicSpec
from explorer.topics.playground.edits import in_columns

SETTINGS = Settings(method="adam", batch_size=60, l2=1e-4, held_out=0.2, epochs=20_000, overfit=True)
"""Small steps, which can be watched. Batches help a small network out of poor fits of the spirals, and
`overfit` keeps the last epoch, so that the end of a run is what was watched."""


def new_playground() -> Document:
    """The rings, and an untrained 2-8-8-1 network of tanh units with a sigmoid output."""
    data, model = rings(), Model(network=blank_network([2, 8, 8, 1], "tanh", "sigmoid"))
    scene = Scene(data, data.domain, model, View(equations="rounded"), Training(SETTINGS, playground=True))
    return Document(with_random_weights(in_columns(scene)))


TOPIC = TopicSpec(views={})
