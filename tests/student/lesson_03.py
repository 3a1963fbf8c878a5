from PySide6.QtCore import QPoint

from tests.ui.driver import drag, wait_for


def turn(do, across, down):
    view = do.find("Hidden space in 3-D")
    drag(view, view.rect().center(), view.rect().center() + QPoint(across, down))
    do.wait()


def step_thrice(do):
    for _ in range(3):
        before = do.scene.training.losses
        do.click("Step")
        wait_for(lambda before=before: do.scene.training.losses != before)
    do.wait()


def take_in_the_outer_ring(do):
    do.drag_to("Threshold θ", -0.5)
    assert not do.parts_done
    do.drag_to("Threshold θ", -1.3)


MOVES = [
    take_in_the_outer_ring,
    lambda do: do.drag_to("y² → out", 0),
    lambda do: turn(do, 0, 160),
    lambda do: do.drag_to("xy → out", 2),
    lambda do: do.drag_to("xy → out", -1),
    lambda do: do.drag_to("Bias of out", -1.4),
    lambda do: do.pick("Activation", "Sigmoid"),
    lambda do: do.train(),
    step_thrice,
    lambda do: do.train(),
    lambda do: do.train(),
    lambda do: turn(do, 70, 0),
]
