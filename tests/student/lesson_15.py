from tests.ui.driver import wait_for


def click_block(do):
    hand = do.hand
    hand.click(hand.pixel(hand.canvas.plan.nodes[3].at))


def ask_for_a_digit(do):
    do.type("Error ε", "0.000001")
    wait_for(lambda: all(map(do.scene.training.question.answer, ("relu", "deep"))))


MOVES = [
    lambda do: (
        do.drag_plot((0.25, 0), (-0.9, 0), "composition"),
        do.drag_plot((-0.9, 0), (0.9, 0), "composition"),
    ),
    lambda do: do.type("Error ε", "0.000001"),
    click_block,
    ask_for_a_digit,
    None,
    lambda do: do.click_plot(0, 3.01, "layers"),
    None,
]
