"""The Talk menu's commands, which capture, copy, show and present steps."""

from collections.abc import Callable, Sequence
from functools import partial
from time import strftime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from explorer.document import progress, steps
from explorer.document.document import Step, blank_document
from explorer.document.scene import Scene
from explorer.document.steps import Steps
from explorer.errors import InputError
from explorer.export.slides import panels_of
from explorer.topics.registry import VIEWS
from explorer.ui.commands import Actions, Command, Entry, iter_commands
from explorer.ui.exporting import Exporter
from explorer.ui.shell.layout import GENERAL_LAYOUTS, LayoutRequest
from explorer.ui.shell.shell import Shell
from explorer.ui.teaching.talk.clipboard import StepClipboard
from explorer.ui.teaching.talk.dock import StepsPanel
from explorer.ui.teaching.talk.stage import Presentation
from explorer.ui.widgets.buttons import button
from explorer.ui.widgets.controls import finish_typing
from explorer.words import counted


class Talk:
    def __init__(self, window: Shell, exporter: Exporter) -> None:
        self._window, self._workspace = window, window.workspace
        self.stage: Presentation | None = None
        self._actions: list[Actions] = []
        self._clipboard = StepClipboard(window.workspace.tasks)
        self._on_step = {
            "camera-retake-outline": Command(
                "&Update step from the window", "Ctrl+Shift+M", self.update, self._editable
            ),
            "sliders": Command("Choose s&liders…", "", lambda: self.panel.choose_sliders(), self._editable),
            "arrow-up": Command("Move step &earlier", "", partial(self._move_by, -1), self._editable),
            "arrow-down": Command("Move step l&ater", "", partial(self._move_by, 1), self._editable),
            "trash-can-outline": Command(
                "&Delete step", "Del; Backspace", self.delete, self._editable, local="Steps"
            ),
        }
        """By the icon of its button."""
        self.copying = [
            Command("Cop&y step", "Ctrl+C", lambda: self.copy(self._rows()), self._any, local="Steps"),
            Command("C&opy all steps", "", lambda: self.copy(range(len(self.steps))), self._any),
        ]
        """The commands that work in a lesson too."""
        self._on_list: list[Entry] = [
            *self.copying,
            Command("Paste &steps", "Ctrl+V", self.paste, lambda: not window.guided, local="Steps"),
            Command("Dupl&icate step", "Ctrl+D", self.duplicate, self._editable, local="Steps"),
            None,
            Command("Slide layout…", "", lambda: self.panel.lay_out(), self._editable),
            *self._on_step.values(),
            Command("Re&name step", "", lambda: self.panel.rename(), self._editable),
        ]
        self.commands: list[Entry] = [
            Command("&Present", "F5", self.present),
            Command("Present &from this step", "Shift+F5", lambda: self.present(self._index()), self._any),
            Command("E&xport a deck…", "", exporter.open_deck),
            None,
            Command("&Capture step", "Ctrl+M", self.capture, lambda: not window.guided),
            Command("Add a &title slide", "", partial(self.capture, "title"), lambda: not window.guided),
            Command("Add a text slide", "", partial(self.capture, "text"), lambda: not window.guided),
            Command(
                "Start a &blank scene", "", self.start_blank, lambda: not window.guided, control="target"
            ),
            Command("&Go to step", "F6", self.go, self._editable),
            None,
            *self._on_list,
        ]
        window.when_built(StepsPanel, self._connect)
        window.workspace.opened.connect(self._offer_steps)

    @property
    def panel(self) -> StepsPanel:
        return self._window.panel(StepsPanel)

    @property
    def steps(self) -> Steps:
        return self._workspace.document.steps

    def arrange_for(self, step: Step, text: str | None = None) -> None:
        """A step that names no controls keeps those on show."""
        controls = step.controls or self._controls() or ("parameters",)
        self._window.docks.ask(LayoutRequest(step=(step.panels, controls)), text)

    def capture(self, kind: str = "figure") -> None:
        if self._add(self.panel.index + 1, kind):
            self.panel.rename()

    def update(self) -> None:
        finish_typing()
        dock, scene = self.panel, self._workspace.scene
        kept = [name for name in dock.steps[dock.index].panels if name in self._on_show()]  # In their order.
        panels = tuple(dict.fromkeys((*kept, *self._on_show())))
        shown = {"scene": scene, "panels": panels, "controls": self._controls()}
        self._workspace.set_steps(steps.change_step(dock.steps, dock.index, **shown))
        self._window.show_status(f"Updated step {dock.index + 1}")

    def go(self) -> None:
        """Puts the chosen step in the window."""
        if self.steps:
            finish_typing()
            self._show(self.steps[self.panel.index], self.panel.list.rows)

    def start_blank(self) -> None:
        """Puts an empty network in the window, and keeps the steps."""
        finish_typing()
        self._window.reveal(StepsPanel)
        self._jump(blank_document().scene, partial(self._window.docks.ask, LayoutRequest("build")))

    def copy(self, rows: Sequence[int]) -> None:
        news = f"Copied {counted(len(rows), 'step')}. Talk ▸ Paste steps puts a copy into any talk."
        self._clipboard.copy(*steps.copy_steps(self.steps, rows), partial(self._window.show_status, news))

    def paste(self) -> None:
        opening = self._workspace.openings

        def take(new: Steps, cited: Steps) -> None:
            if not new:
                self._window.show_status("The clipboard holds no steps. Copy some with Talk ▸ Copy step.")
            elif opening == self._workspace.openings:
                self._insert(new, cited)

        self._clipboard.paste(take)

    def duplicate(self) -> None:
        self._insert(*steps.copy_steps(self.steps, self._rows()))

    def delete(self) -> None:
        rows = self._rows()
        rest = steps.remove_steps(self.steps, rows)
        self._change(rest, [min(rows[0], len(rest) - 1)] if rest else [])

    def add_commands(self, widget: QWidget, entries: Sequence[Entry]) -> None:
        """Gives a widget a context menu, and the keys of its local commands."""
        actions, menu = Actions(widget, self._workspace), QMenu(widget)
        actions.fill(menu, entries)
        for _, command in iter_commands(entries):
            if command.local:
                widget.addAction(action := actions.add(command, bind=True))
                action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._actions.append(actions)
        actions.update()
        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        widget.customContextMenuRequested.connect(lambda at: menu.popup(widget.mapToGlobal(at)))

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
        # Queued, since the docks may be rearranged, and the list is in the middle of an event.
        panel.list.visited.connect(lambda: self.go(), Qt.ConnectionType.QueuedConnection)
        # Or an update from the window would bring back the panels that were taken off the slide.
        panel.ticked.connect(self.arrange_for)
        panel.visited.connect(self._bring_back)
        panel.list.dragged.connect(self._move_to)
        self.add_commands(panel.list, self._on_list)
        panel.aside.setMenu(menu := QMenu(panel))
        menu.aboutToShow.connect(partial(self._list_aside, menu))

    def _list_aside(self, menu: QMenu) -> None:
        menu.clear()
        for step in self._workspace.document.aside:
            menu.addAction(step.name.replace("&", "&&"), partial(self._bring_back, step))
        menu.addSeparator()
        menu.addAction("Discard all", lambda: self._workspace.edit_document(aside=()))

    def _bring_back(self, step: Step) -> None:
        self._jump(step.scene, partial(self.arrange_for, step))

    def _rows(self) -> list[int]:
        return [self._index()] if self._window.guided else self.panel.list.rows

    def _insert(self, new: Steps, cited: Steps) -> None:
        index = max(self._window.reveal(StepsPanel).list.rows, default=-1) + 1
        try:
            self._change(steps.insert_steps(self.steps, index, new, cited), range(index, index + len(new)))
        except InputError as error:
            self._window.show_error(str(error))

    def _move_by(self, way: int) -> None:
        self._move_to(self._rows()[0] + way)

    def _move_to(self, index: int) -> None:
        rows = self._rows()
        if 0 <= index <= len(self.steps) - len(rows):
            self._change(steps.move_steps(self.steps, rows, index), range(index, index + len(rows)))

    def _change(self, changed: Steps, rows: Sequence[int]) -> None:
        """Sets the steps and chooses some. The window shows the first, unless its scene is in no step."""
        if rows and progress.is_kept(self._workspace.scene, self.steps):
            self._show(changed[rows[0]], rows, steps=changed)
        self._workspace.set_steps(changed)
        if rows:
            self.panel.list.choose(rows)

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

    def _add(self, index: int, kind: str) -> bool:
        finish_typing()
        try:
            longer = steps.capture_step(self.steps, index, self._workspace.scene, self._on_show())
        except InputError as error:
            self._window.show_error(str(error))
            return False
        self._workspace.set_steps(steps.change_step(longer, index, controls=self._controls(), kind=kind))
        self.panel.list.choose([index])
        return True

    def _controls(self) -> tuple[str, ...]:
        """The control docks that are open, those in front first."""
        docks = [dock for dock in self._window.docks.all.values() if not dock.isHidden()]
        docks.sort(key=lambda dock: (not dock.in_front, dock.spec.role))
        wanted = (dock.spec for dock in docks if dock.spec.role in ("controls", "summary"))
        return tuple(spec.id for spec in wanted if spec.id not in (*VIEWS, "gallery"))

    def _show(self, step: Step, rows: Sequence[int], **changes: object) -> None:
        rearranged = step.kind == "figure" and set(self._on_show()) != set(panels_of(step))
        if step.scene != self._workspace.scene or rearranged:
            self._jump(step.scene, partial(self.arrange_for, step), **changes)
            self.panel.list.choose(rows)

    def _jump(self, scene: Scene, other: Callable[[], None], **changes: object) -> None:
        """Goes to a scene and its `other` layout as one undo step. A scene in no step is put aside."""
        window, workspace = self._window, self._workspace
        workspace.leaving.emit()

        def swap() -> None:
            """Goes over to the other layout. Undo and redo call it too."""
            nonlocal other
            present = window.docks.request
            # To name a general layout would reset what the user has made of it.
            name = "" if present.name in GENERAL_LAYOUTS else present.name
            change, other = other, partial(window.docks.ask, LayoutRequest(name, present.step))
            change()

        left, before = workspace.validated_scene(), workspace.document.aside
        name = f"{strftime('%d %b, %H:%M')}  ·  {counted(left.network.hidden_units, 'hidden neuron')}"
        aside = progress.put_aside(
            workspace.document, Step(name, left, self._on_show(), controls=self._controls())
        )
        workspace.jump_to_scene(scene, swap, aside=aside, **changes)
        if workspace.document.aside is not before:
            window.show_status("The scene was in no step, so it was put aside at the top of the Steps panel.")
