from tests.ui.driver import enter, on_plot, scroll


def compare_another_shape(do):
    enter(do.window, "Shapes", "2-8-1, 2-16-1, 2-32-1, 2-64-1")
    do.wait()


def zoom_in(do):
    viewport = do.window.docks.panel("2d").view.viewport()
    scroll(viewport, on_plot(do.window, 0, 0), 10)


MOVES = [
    lambda do: do.drag_to("Bias of h₁", 1),
    lambda do: do.drag_to("h₂ → out", 1),
    lambda do: do.type("Pieces", 16),
    lambda do: do.drag_to("Bias of h₁", 0.8),
    lambda do: do.drag_to("y → h₁", 1.5),
    lambda do: do.drag_to("Bias of h₃", 1),
    compare_another_shape,
    zoom_in,
    lambda do: do.pick("Output shown", "Output 2"),
]
