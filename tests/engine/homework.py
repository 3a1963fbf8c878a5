"""An assignment whose marks can be worked out by hand."""

import numpy as np
from msgspec.structs import replace

from explorer.document import assignment
from explorer.document.document import Problem, blank_document, for_students
from explorer.document.exercise import Exercise, Goal
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.network.network import Network
from explorer.targets.formula import Formula

DOMAIN = ((-1.0, 1.0),)


def line(slope, bias=0.0, neurons=1):
    """slope·x + bias, through so many hidden neurons."""
    hidden = np.ones((1, neurons)), np.zeros(neurons), "identity"
    output = np.full((neurons, 1), slope / neurons), np.full(1, float(bias)), "identity"
    return Network.from_layers([hidden, output])


def problem(title, slope, **settings):
    """The worst error of line(s) is |s − slope|, and that of the start and the best constant is |slope|."""
    target = Formula(f"{slope}*x")
    exercise = Exercise("Follow it", Goal("worst", 0.1, neurons=2), target, DOMAIN, **settings)
    return Problem(title, exercise, Scene(target, DOMAIN, Model(network=line(slope))))


HOMEWORK = assignment.add(
    blank_document(), [problem("Up", 1.1, points=4, partial=0.5), problem("", -2.1, points=6, partial=1)]
)


def answered(*networks):
    """A student's copy with these answers. None leaves an exercise untouched."""
    work = for_students(HOMEWORK)
    for index, network in enumerate(networks):
        if network:
            work = assignment.go_to(work, index)
            work = replace(work, scene=work.scene.with_model(Model(network=network)))
    return work
