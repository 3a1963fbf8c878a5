"""Small scenes to train."""

from functools import cache

import numpy as np
from msgspec.structs import replace

from explorer.constructions.dense import dense
from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import ComparedRun, Losses, Training
from explorer.learning.settings import Settings
from explorer.targets.formula import Formula

DOMAIN = ((-3.0, 3.0),)
X = np.linspace(-3, 3, 50)[:, None]


def learner(**settings):
    model = Model(network=dense([1, 3, 1], DOMAIN))
    return Scene(Formula("sin(2x)"), DOMAIN, model, training=Training(Settings(**settings)))


def towers(**recipe):
    return Scene(
        Formula("sin(x)"), DOMAIN, Model(Towers(3, **recipe)), training=Training(Settings(epochs=30))
    )


@cache
def with_curves():
    """Made-up losses, for tests of how they are drawn."""
    scene, losses = learner(), Losses(((0, 1.0, 2.0), (5, 0.1, 0.3), (20, 0.002, 0.2)))
    contenders = tuple(ComparedRun(title, scene.network, "RMS 1", losses) for title in "ABC")
    return replace(scene, training=Training(losses=losses, contenders=contenders))
