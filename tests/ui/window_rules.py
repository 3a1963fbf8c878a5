"""The window's rules as checks, for the tests under a window manager and for the monkey."""

from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QScrollArea, QSlider, QWidget


def places(window):
    """The rectangle of each dock that is in front, by id."""
    return {
        dock.spec.id: dock.geometry().getRect() for dock in window.docks.in_front if not dock.isFloating()
    }


def moved(before, after):
    """The docks that were in front and still are, but elsewhere or in another size."""
    return {id for id in before.keys() & after.keys() if before[id] != after[id]}


def is_in_sight(widget):
    return widget.isVisible() and widget.visibleRegion().boundingRect() == widget.rect()


def clipped(window, roles=("controls", "text")):
    """Names the docks that reach past the window, and the controls that no scrolling would show whole."""
    for dock in window.docks.in_front:
        if dock.isFloating():
            continue
        if not window.rect().contains(dock.geometry()):
            yield dock.spec.title
        for control in dock.findChildren(QWidget) if dock.spec.role in roles else ():
            kind = isinstance(control, QAbstractButton | QComboBox | QLineEdit | QSlider)
            if (
                kind
                and control.isVisible()
                and control.window() is window
                and not _is_reachable(control, dock)
            ):
                yield f"{control.accessibleName()} in {dock.spec.title}"


def _is_reachable(control, dock):
    area = control.parentWidget()
    while area is not dock and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if area is dock:
        return is_in_sight(control)
    left = control.mapTo(area.viewport(), control.rect().topLeft()).x()
    return left >= 0 and left + control.width() <= area.viewport().width()
