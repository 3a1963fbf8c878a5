"""The Talk menu's commands: between the steps and the window."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from explorer.document import steps
from explorer.document.document import Step
from explorer.errors import InputError
from explorer.export.slides import panels_of
from explorer.topics.registry import VIEWS
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.shell.commands import Command, Entry
from explorer.ui.shell.spread import CONTROLS, STEPS, spread_for, view_of
from explorer.ui.teaching.talk.dock import StepsPanel
from explorer.ui.teaching.talk.stage import Presentation
from explorer.ui.widgets.buttons import button
from explorer.ui.widgets.controls import finish_typing

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow


class Talk:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._workspace = window, window.workspace
        self._panels = {p.shows: p for p in window.panels if isinstance(p, ResultPanel) and p.shows}
        self.tucked = False
        """Whether the steps are a lesson's, which its reader has not asked to edit."""
        self.stage: Presentation | None = None
        self.dock = dock = window.panel(StepsPanel)
        for text, tip, act in (
            ("Capture", "Add the scene and the panels on show as a step (Ctrl+M)", self.capture),
            ("Present", "Show the steps full screen (F5)", self.present),
        ):
            dock.buttons.addWidget(button(text, tip, act))
        self.commands: list[Entry] = [
            Command("&Present", "F5", self.present),
            Command("Present from this &step", "Shift+F5", lambda: self.present(dock.index), self._any),
            Command("E&xport a deck…", "", lambda: window.exporter.open_deck()),
            None,
            Command("&Capture step", "Ctrl+M", self.capture, lambda: not window.guided),
        ]
        for picture, text, keys, run in (
            ("eye-outline", "&Go to step", "F6", self.go),
            ("camera-retake-outline", "&Update step from the window", "Ctrl+Shift+M", self.update),
            ("arrow-up", "Move step &earlier", "", lambda: dock.move_to(dock.index - 1)),
            ("arrow-down", "Move step &later", "", lambda: dock.move_to(dock.index + 1)),
            ("trash-can-outline", "&Delete step", "", dock.delete),
        ):
            dock.add_tool(picture, text.replace("&", ""), run)
            self.commands.append(Command(text, keys, run, self._editable))
        self.commands.append(Command("Re&name step", "", dock.rename, self._editable))
        # Queued, since going may rebuild the list whose item is being signalled.
        dock.list.activated.connect(lambda: self.go(), Qt.ConnectionType.QueuedConnection)

    @property
    def offered(self) -> bool:
        return self._any() and not self.tucked

    def arrange_for(self, step: Step) -> None:
        """A step that names no controls keeps those on show."""
        window, controls = self._window, step.controls or self._controls() or CONTROLS[:1]
        window.diagram.tools.show()
        window.docks.spread(spread_for(window.panels, self._workspace.scene, step.panels, controls))
        self.offer()

    def offer(self) -> None:
        """Shows the dock, if there is anything in it."""
        if self.offered and self.dock.isHidden():
            self.dock.show()
            self._window.resizeDocks([self.dock], [STEPS], Qt.Orientation.Horizontal)

    def capture(self) -> None:
        if self._add(self.dock.index + 1):
            self.tucked = False
            self.offer()
            self.dock.rename()

    def update(self) -> None:
        finish_typing()
        dock, scene = self.dock, self._workspace.scene
        shown = {"scene": scene, "panels": self._on_show(), "controls": self._controls()}
        self._workspace.set_steps(steps.change_step(dock.steps, dock.index, **shown))
        self._window.show_status(f"Updated step {dock.index + 1}")

    def go(self) -> None:
        """Puts the chosen step in the window. Asks first, if no step holds the scene that is there."""
        finish_typing()
        index, step = self.dock.index, self.dock.steps[self.dock.index]
        if steps.has_scene(self.dock.steps, self._workspace.scene):
            self._go(step)
            return

        def keep() -> None:
            if self._add(len(self.dock.steps)):
                self.dock.list.setCurrentRow(index)
                self._go(step)

        choice = QMessageBox.StandardButton
        text = "The scene in the window is in no step. Keep it as a new step, at the end?"
        box = QMessageBox(QMessageBox.Icon.Question, "Go to step", text, parent=self._window)
        box.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        box.setDefaultButton(choice.Save)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.button(choice.Save).setText("Keep as a step")
        box.button(choice.Save).clicked.connect(keep)
        box.button(choice.Discard).clicked.connect(lambda: self._go(step))
        box.open()

    def present(self, start: int = 0) -> None:
        """Without steps, presents what the window shows."""
        finish_typing()
        self.leave()
        shown = self.dock.steps or (Step("", self._workspace.scene, self._on_show()),)
        kinds = [type(panel) for panel in self._panels.values()]
        self.stage = Presentation(shown, kinds, self._workspace.theme)
        self.stage.left.connect(partial(self._return, self.stage))
        self.stage.begin(start, self._window.screen())

    def leave(self) -> None:
        if self.stage:
            self.stage.close()

    def _return(self, stage: Presentation) -> None:
        self.stage = None
        # Qt must destroy it, on this thread and after the event that closed it.
        stage.setParent(self._window)
        stage.deleteLater()
        self._window.activateWindow()

    def _any(self) -> bool:
        return bool(self.dock.steps)

    def _editable(self) -> bool:
        return self._any() and not self._window.guided

    def _on_show(self) -> tuple[str, ...]:
        shown = {view_of(p) for p in self._window.panels if isinstance(p, ResultPanel) and p.on_show}
        if not self._workspace.scene.view.show_witness:
            shown.discard("proof")  # The dock holds only its question, but a slide would give the answer.
        return tuple(name for name in VIEWS if name in shown)

    def _add(self, index: int) -> bool:
        finish_typing()
        try:
            longer = steps.capture_step(self.dock.steps, index, self._workspace.scene, self._on_show())
        except InputError as error:
            self._window.banner.show_error(str(error))
            return False
        self._workspace.set_steps(steps.change_step(longer, index, controls=self._controls()))
        return True

    def _controls(self) -> tuple[str, ...]:
        """The control docks that are open, those in front first."""
        docks = [p for p in self._window.panels if p.windowTitle() in CONTROLS and p.isVisible()]
        docks.sort(key=lambda dock: (dock.visibleRegion().isEmpty(), CONTROLS.index(dock.windowTitle())))
        return tuple(dock.windowTitle() for dock in docks)

    def _go(self, step: Step) -> None:
        window, workspace = self._window, self._workspace
        workspace.leaving.emit()
        other: Callable[[], None] = partial(self.arrange_for, step)

        def swap() -> None:
            nonlocal other
            change, other = other, window.docks.snapshot()
            change()

        if step.scene != workspace.scene or set(self._on_show()) != set(panels_of(step)):
            workspace.jump_to_scene(step.scene, swap)
