def move_the_line(do):
    x, y = do.window.docks.panel("2d").view.frames[0].plot.handles[0].at
    do.drag_plot((x, y), (x - 25, y - 5))


def move_the_walls(do):
    for start, end in (
        ((104, 33), (90, 33)),
        ((164, 33), (172, 33)),
        ((131, 27), (131, 24)),
        ((131, 39), (131, 40)),
    ):
        do.drag_plot(start, end)


MOVES = [
    lambda do: do.click("Draw again"),
    move_the_line,
    lambda do: do.turn(80, 0),
    move_the_walls,
    lambda do: do.type("Towers", 5),
    None,
    lambda do: do.train(),
    None,
    lambda do: do.type("Towers", 60),
    lambda do: do.click("Draw again"),
]
