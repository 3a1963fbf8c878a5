"""Whether what the window shows is true of the scene that it holds."""

import re
from contextlib import suppress

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit, QWidget

from explorer.errors import InputError
from explorer.targets.domain import number
from explorer.topics.live_numbers import QUOTE
from explorer.ui.editor.view import InlineBox
from explorer.ui.panels.figure import ViewPanel
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.widgets.controls import Message
from explorer.ui.widgets.prose import Prose
from explorer.ui.workspace import Workspace
from tests.ui.driver import wait_for

OF_THE_PAST = {
    *("Epoch", "Loss now", "Training news", "Cascade news", "The perceptron rule's progress"),
    *("Size of the network", "Shapes", "Epochs of the contest", "Seeds of the contest", "Layer size"),
    "Show a hint",
}
"""These tell of a run or hold a request, which a new panel cannot know of."""
FILLED_BY_THE_WINDOW = "Lesson", "Lessons", "Steps"
GIVEN_FROM_OUTSIDE = {"_hovering", "_solution"}
"""What a panel has from the mouse or the course, and not from the document."""


def stale_numbers(workspace, panels, texts):
    """Yields each name and number on show that a newly made panel, or Prose, does not have.

    Nothing is compared if the scene changes meanwhile, as when an epoch arrives from training's thread.
    """
    fresh, room = Workspace(workspace.document, workspace.theme), QWidget()
    fresh.setParent(room)
    room.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    pairs = [
        (old, ViewPanel(fresh, id=old.id) if type(old) is ViewPanel else type(old)(fresh))
        for old in panels
        if old.title not in FILLED_BY_THE_WINDOW
    ]
    for old, new in pairs:
        new.setParent(room)
        new.resize(old.size())
        new.show()
    quoting = [(old, Prose(fresh)) for old in texts if QUOTE.search(old._source)]
    for old, new in quoting:
        new.setParent(room)
        new.show_text(old._source, old._first)
    room.show()
    fresh.open(workspace.document)
    results = [each for pair in pairs for each in pair if isinstance(each, ResultPanel)]
    for old, new in pairs:
        for name in GIVEN_FROM_OUTSIDE & vars(old).keys():
            setattr(new, name, getattr(old, name))

    answers = []
    fresh.answered.connect(lambda: answers.append(None))

    def resting():
        return _resting(fresh.worker) and _resting(workspace.worker) and not any(p.waiting for p in results)

    def done():
        """A last job comes back behind every result on its way, and any of those may start more work."""
        wait_for(resting)
        before, back = len(answers), []
        fresh.worker.submit(lambda _: back.append(None), iter([True]))
        wait_for(lambda: back)
        return len(answers) == before + 1 and resting()

    try:
        wait_for(done)
        if fresh.scene != workspace.scene:
            return
        for old, new in pairs:
            # A refused entry stays in its box, to be corrected, for as long as a message says why.
            boxes = _messages(old) <= _messages(new)
            for text in _numbers(old, boxes) - _numbers(new, boxes, folded_too=True):
                yield old.title, text
        yield from (("Prose", old.text()) for old, new in quoting if old.text() != new.text())
    finally:
        fresh.close()
        for _, new in pairs:
            new.shutdown()
        room.deleteLater()


class Results:
    """Notes what each stored result was found for, and sees whether it is later kept with something else."""

    def __init__(self, workspace, fault):
        self._workspace, self._fault, self._seen = workspace, fault, {}
        workspace.changed.connect(self._check)

    def _check(self):
        scene, seen = self._workspace.scene, {}
        training = scene.training
        of_network = {
            "losses": training.losses.points and training.losses,
            "comparison": training.contenders,
            "growth": training.growth and training.growth.epochs and training.growth,
        }
        of_target = {"contest": training.contest, "race": training.race, "scaling": training.scaling}
        for name, result in (of_network | of_target).items():
            if result:
                seen[name] = result, scene
                old, then = self._seen.get(name, (None, None))
                if old is result and not _alike(then, scene, name in of_network):
                    self._fault(f"Stale result: {name}")
        self._seen = seen


def _alike(one, other, network_too):
    if (one.target, one.domain) != (other.target, other.domain):
        return False
    try:
        first, second = one.plotted.network, other.plotted.network
    except InputError:  # The edit is about to be taken back.
        return True
    if not network_too or first is second:
        return True
    points = np.random.default_rng(0).uniform(*np.transpose(one.domain), (20, len(one.domain)))
    return first.parameter_count == second.parameter_count and np.allclose(first(points), second(points))


def _resting(worker):
    """Proofs too are done."""
    with worker._changed:
        return worker.idle and not worker._background and worker._current is None


def _messages(panel):
    return {each.text() for each in panel.findChildren(Message) if each.text()}


def _numbers(panel, boxes, folded_too=False):
    """A box that is being typed in, and a message about what was typed, are not yet the scene's."""
    found = set()
    for widget in panel.body.findChildren(QWidget):
        if (
            isinstance(widget, QLabel | QLineEdit | QAbstractButton)
            and (folded_too or widget.isVisible())
            and widget.window() is panel.window()
            and not isinstance(widget, Message | InlineBox)
            and not (isinstance(widget, QLineEdit) and (widget.isModified() or not boxes))
            and not {widget.accessibleName(), widget.parent().accessibleName()} & OF_THE_PAST
            and re.search(r"\d", widget.text())
        ):
            found.add(f"{widget.accessibleName()}: {_read(widget)}")
    return found


def _read(widget):
    """A box may keep the user's spelling of a number, and shows more than six digits if it has the focus."""
    if widget.accessibleName() == "Dense network":  # Without the focus, it may show only the beginning.
        whole = widget.parent()._shape
        return whole if whole.startswith(widget.text().removesuffix("…")) else widget.text()
    with suppress(InputError):
        if isinstance(widget, QLineEdit):
            return f"{number(widget.text()):.6g}"
    return widget.text()
