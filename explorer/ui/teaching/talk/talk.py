"""The Talk menu's commands, which capture steps, go to them and present them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from explorer.document import steps
from explorer.document.document import Step
from explorer.errors import InputError
from explorer.export.slides import panels_of
from explorer.topics.registry import VIEWS
from explorer.ui.commands import Command, Entry
from explorer.ui.exporting import Exporter
from explorer.ui.shell.layout import GENERAL_LAYOUTS, LayoutRequest
from explorer.ui.shell.shell import Shell
from explorer.ui.teaching.talk.dock import StepsPanel
from explorer.ui.teaching.talk.stage import Presentation
from explorer.ui.widgets.buttons import button
from explorer.ui.widgets.controls import finish_typing


class Talk:
    def __init__(self, window: Shell, exporter: Exporter) -> None:
        self._window, self._workspace = window, window.workspace
        self.stage: Presentation | None = None
        self._on_step = {
            "eye-outline": Command("&Go to step", "F6", self.go, self._editable),
            "camera-retake-outline": Command(
                "&Update step from the window", "Ctrl+Shift+M", self.update, self._editable
            ),
            "arrow-up": Command("Move step &earlier", "", lambda: self.panel.move_by(-1), self._editable),
            "arrow-down": Command("Move step &later", "", lambda: self.panel.move_by(1), self._editable),
            "trash-can-outline": Command("&Delete step", "", lambda: self.panel.delete(), self._editable),
        }
        """By the icon of its button."""
        self.commands: list[Entry] = [
            Command("&Present", "F5", self.present),
            Command("Present from this &step", "Shift+F5", lambda: self.present(self._index()), self._any),
            Command("E&xport a deck…", "", exporter.open_deck),
            None,
            Command("&Capture step", "Ctrl+M", self.capture, lambda: not window.guided),
            *self._on_step.values(),
            Command("Re&name step", "", lambda: self.panel.rename(), self._editable),
        ]
        window.when_built(StepsPanel, self._connect)
        window.workspace.opened.connect(self._offer_steps)

    @property
    def panel(self) -> StepsPanel:
        return self._window.panel(StepsPanel)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._workspace.document.steps

    def arrange_for(self, step: Step, text: str | None = None) -> None:
        """A step that names no controls keeps those on show."""
        controls = step.controls or self._controls() or ("parameters",)
        self._window.docks.ask(LayoutRequest(step=(step.panels, controls)), text)

    def capture(self) -> None:
        if self._add(self.panel.index + 1):
            self.panel.rename()

    def update(self) -> None:
        finish_typing()
        dock, scene = self.panel, self._workspace.scene
        shown = {"scene": scene, "panels": self._on_show(), "controls": self._controls()}
        self._workspace.set_steps(steps.change_step(dock.steps, dock.index, **shown))
        self._window.show_status(f"Updated step {dock.index + 1}")

    def go(self) -> None:
        """Puts the chosen step in the window. Asks first, if no step holds the scene that is there."""
        finish_typing()
        index, step = self.panel.index, self.steps[self.panel.index]
        if steps.has_scene(self.steps, self._workspace.scene):
            self._go(step)
            return

        def keep() -> None:
            if self._add(len(self.steps)):
                self.panel.list.setCurrentRow(index)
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
        shown = self.steps or (Step("", self._workspace.scene, self._on_show()),)
        self.stage = Presentation(shown, self._window.docks.specs, self._workspace.theme)
        self.stage.left.connect(partial(self._return, self.stage))
        self.stage.begin(start, self._window.screen())

    def leave(self) -> None:
        if self.stage:
            self.stage.close()

    def _connect(self, panel: StepsPanel) -> None:
        panel.buttons.addWidget(
            button("Capture", "Add the scene and the panels on show as a step (Ctrl+M)", self.capture)
        )
        panel.buttons.addWidget(button("Present", "Show the steps full screen (F5)", self.present))
        for picture, command in self._on_step.items():
            panel.add_tool(picture, command.text.replace("&", ""), command.run)
        # Queued, since going may rebuild the list whose item is being signalled.
        panel.list.activated.connect(lambda: self.go(), Qt.ConnectionType.QueuedConnection)

    def _offer_steps(self) -> None:
        """A talk opens with its steps listed, and a lesson without."""
        if self.steps and not self._workspace.document.guided:
            self._window.reveal(StepsPanel)
        else:
            self._window.docks.dismiss(StepsPanel.id)

    def _index(self) -> int:
        """Of the step that is being read, or else of the chosen one."""
        return self._window.files.step if self._window.files.step is not None else self.panel.index

    def _return(self, stage: Presentation) -> None:
        self.stage = None
        # Qt must destroy it, on this thread and after the event that closed it.
        stage.setParent(self._window)
        stage.deleteLater()
        self._window.activateWindow()

    def _any(self) -> bool:
        return bool(self.steps)

    def _editable(self) -> bool:
        return self._any() and not self._window.guided

    def _on_show(self) -> tuple[str, ...]:
        shown = {dock.spec.id for dock in self._window.docks.in_front}
        if not self._workspace.scene.view.show_witness:
            shown.discard("proof")  # The dock holds only its question, but a slide would give the answer.
        return tuple(name for name in VIEWS if name in shown)

    def _add(self, index: int) -> bool:
        finish_typing()
        try:
            longer = steps.capture_step(self.steps, index, self._workspace.scene, self._on_show())
        except InputError as error:
            self._window.show_error(str(error))
            return False
        self._workspace.set_steps(steps.change_step(longer, index, controls=self._controls()))
        return True

    def _controls(self) -> tuple[str, ...]:
        """The control docks that are open, those in front first."""
        docks = [dock for dock in self._window.docks.all.values() if not dock.isHidden()]
        docks.sort(key=lambda dock: (not dock.in_front, dock.spec.role))
        wanted = (dock.spec for dock in docks if dock.spec.role in ("controls", "summary"))
        return tuple(spec.id for spec in wanted if spec.id not in (*VIEWS, "gallery"))

    def _go(self, step: Step) -> None:
        window, workspace = self._window, self._workspace
        workspace.leaving.emit()
        other: Callable[[], None] = partial(self.arrange_for, step)

        def swap() -> None:
            """Goes over to the other layout. Undo and redo call it too."""
            nonlocal other
            present = window.docks.request
            # To name a general layout would reset what the user has made of it.
            name = "" if present.name in GENERAL_LAYOUTS else present.name
            change, other = other, partial(window.docks.ask, LayoutRequest(name, present.step))
            change()

        if step.scene != workspace.scene or set(self._on_show()) != set(panels_of(step)):
            workspace.jump_to_scene(step.scene, swap)
