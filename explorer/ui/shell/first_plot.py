"""Showing the two plots before the rest of the window is there, in the places that they will have."""

from PySide6.QtCore import QEventLoop, Qt, QTimer

from explorer.ui.shell.topic import BESIDE_GALLERY, MIDDLE_SHARE, SOLID_SHARE, WIDTH
from explorer.ui.shell.window import MainWindow

PATIENCE = 500
"""Milliseconds. A window that opens minimised is never painted."""
MENU_BAR = 22
"""Pixels."""


def show_plots(window: MainWindow, gallery: bool) -> None:
    """Returns when the heat map is on the screen. Clicks and keys wait for the rest of the window."""
    width, height, plots = window.width(), window.height(), [window.plot3d, window.plot2d]
    if gallery:
        window.setContentsMargins(round((1 - BESIDE_GALLERY) * width), MENU_BAR, 0, 0)
    else:
        window.setContentsMargins(WIDTH, MENU_BAR, round((1 - MIDDLE_SHARE) * (width - WIDTH)), 0)
    for plot in plots:
        window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, plot)
        plot.show()
    share = 0.5 if gallery else SOLID_SHARE
    window.resizeDocks(plots, [round(share * height), round((1 - share) * height)], Qt.Orientation.Vertical)
    window.workspace.changed.emit()
    window.statusBar().showMessage("Starting…")
    window.show()
    window.plot2d.refresh()
    loop = QEventLoop()
    window.plot2d.view.shown.connect(loop.quit)
    QTimer.singleShot(PATIENCE, loop, loop.quit)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    window.plot3d.refresh()
    window.statusBar().clearMessage()
    window.setContentsMargins(0, 0, 0, 0)
