from PySide6.QtTest import QTest

from tests.ui.driver import LEFT, wait_for


def step(do, times):
    for _ in range(times):
        do.click("Step")
        wait_for_player(do)


def wait_for_player(do):
    player = do.window.docks.panel("cascade").player
    wait_for(lambda: not player.playing and player.worker.idle)
    do.wait()


def grow(do):
    do.click("Grow")
    wait_for_player(do)


def grow_and_pause(do):
    button = do.find("Grow")
    QTest.mouseClick(button, LEFT)
    wait_for(lambda: do.scene.network.hidden_units >= 9)
    if do.window.docks.panel("cascade").player.playing:
        QTest.mouseClick(button, LEFT)
    wait_for_player(do)


def race(do):
    do.click("Race backpropagation")  # The same race again is not another one.
    do.wait()
    do.type("Seed", 1)
    assert do.parts_done == 1
    do.click("Race backpropagation")
    do.wait()


MOVES = [
    lambda do: step(do, 1),
    None,
    lambda do: step(do, 1),
    lambda do: step(do, 2),
    lambda do: step(do, 2),
    grow_and_pause,
    lambda do: do.slide("Hidden units", 0.2),
    lambda do: (do.pick("Candidates", "Sigmoid"), grow(do)),
    race,
]
