"""The dialog in which a lecturer lays out a step's slide: its kind, its panels and its scenes."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QWidget,
)

from explorer.document import steps
from explorer.document.document import MOST_BESIDE, Document, LabelledScene, Step
from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.export.headings import usual_labels
from explorer.export.request import ExportOptions, ExportRequest
from explorer.export.slides import panels_of
from explorer.export.tiles import inputs_of, scenes_of, typed_labels
from explorer.figures.text.unicode_maths import plain
from explorer.targets.formula import Formula
from explorer.topics.live_numbers import fault_in, fill_citations
from explorer.topics.registry import VIEWS
from explorer.ui.exporting.preview import Preview, draw_preview
from explorer.ui.teaching.talk.step_form import StepForm
from explorer.ui.widgets.buttons import ToolButton, button, name_widget
from explorer.ui.widgets.choices import ButtonChoice, choose, combo_box
from explorer.ui.widgets.controls import label, text_box
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace
from explorer.work import Work

KINDS = {"figure": "Figure", "title": "Title", "text": "Text"}
ARRANGEMENTS = {
    "auto": "Automatic",
    "row": "In a row",
    "column": "In a column",
    "grid": "In a grid",
    "left": "First one large, on the left",
    "top": "First one large, at the top",
}
HINTS = {
    "figure": "To compare two networks, change the one in the window, and then add it here.",
    "title": "Type the title and the subtitle in the Steps panel.",
    "text": "Type the text in the Steps panel, a paragraph to a line. Start one with “- ” for a bullet.",
}
UNSHARED = "Scenes with different inputs or domains keep their own axes and colours."
DEBOUNCE_MS = 120
TASK = "slide preview"
VIEW = Qt.ItemDataRole.UserRole


class SlideForm(StepForm):
    """While it is open, another scene can be made in the window. Every choice is an undo step."""

    ticked = Signal(Step)
    """The step's panels have changed."""
    visited = Signal(Step)
    """The step with one of its scenes alone, for the window to show."""

    def __init__(self, parent: QWidget, workspace: Workspace, index: int) -> None:
        super().__init__(parent, workspace, index, "Layout of slide")
        self.kind = ButtonChoice(KINDS, "The kind of slide")
        self.kind.chosen.connect(lambda kind: self._change(kind=kind))
        self.panels = name_widget(QListWidget(), "Panels", "Tick the panels to show")
        self.panels.setFixedHeight(104)
        self.panels.itemChanged.connect(self.panels.setCurrentItem)
        # Queued, since the list is rebuilt.
        self.panels.itemChanged.connect(self._tick, Qt.ConnectionType.QueuedConnection)
        earlier = self._tool("arrow-up", "Move the panel earlier", partial(self._move_panel, -1))
        later = self._tool("arrow-down", "Move the panel later", partial(self._move_panel, 1))
        self.arrangement = combo_box("Arrangement", ARRANGEMENTS, lambda key: self._change(arrangement=key))
        self.formula = name_widget(QCheckBox("Show the target’s formula"), "Show the target’s formula")
        self.formula.clicked.connect(lambda on: self._change(show_formula=on))
        self.labels = [text_box(f"Label of scene {k + 1}") for k in range(1 + MOST_BESIDE)]
        self._rows = [QWidget() for _ in self.labels]
        for k, (box, row) in enumerate(zip(self.labels, self._rows, strict=True)):
            box.textEdited.connect(partial(self._relabel, k))
            scene = f"scene {k + 1}"
            visit = self._tool("eye-outline", f"Show {scene} in the window", partial(self._visit, k))
            update = self._tool(
                "camera-retake-outline", f"Update {scene} from the window", partial(self._update, k)
            )
            remove = self._tool("close", f"Remove {scene}", partial(self._remove, k))
            remove.setEnabled(k > 0)
            hbox(label(f"{k + 1}", "muted"), (box, 1), visit, update, remove, parent=row, spacing=3)
        tip = "Put the scene that is in the window now beside the step’s own"
        self.from_window = button("Add from window", tip, self._add_window)
        self.from_step = name_widget(
            QPushButton("Add from step"), "Add from step", "Add another step’s scene"
        )
        self.from_step.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._list_steps, menu))
        self._figure, self._hint = QWidget(), label(kind="muted", wrap=True)
        stack(
            self._figure,
            label("Panels", "heading"),
            hbox((self.panels, 1), stack(None, earlier, later, None, spacing=2), spacing=4),
            *(self.arrangement, self.formula, label("Scenes side by side", "heading"), *self._rows),
            hbox(self.from_window, self.from_step),
            spacing=5,
        )
        self.preview, self._busy, side = Preview(), label("Drawing…", "muted"), QWidget()
        side.setFixedWidth(290)
        stack(side, self.kind, self._figure, self._hint, None)
        right = stack(None, (self.preview, 1), hbox(self._busy, (self.message, 1), None, self._close))
        hbox(side, (right, 1), parent=self, margins=(12, 12, 12, 12), spacing=14)
        self.resize(816, 440)  # On a laptop it leaves the Parameters and the Steps panels clear.
        self._pause = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._pause.timeout.connect(self._draw)
        self._count, self._opening = len(workspace.document.steps), workspace.openings
        self._scene = self._step.scene
        self._watch = Watch(
            workspace, self, lambda: (workspace.document.steps, workspace.theme), self._follow
        )
        self._watch.accept()
        self.finished.connect(self._end)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._pause.start()

    def _tool(self, picture: str, name: str, act: Callable[[], None]) -> ToolButton:
        tool = name_widget(ToolButton(), name, name)
        tool.clicked.connect(lambda: act())
        tool.setIcon(icon(picture, self._workspace.theme))
        return tool

    def _follow(self) -> None:
        """Closes if its place in the talk may now be another step's."""
        same_talk = (self._count, self._opening) == (len(self._steps), self._workspace.openings)
        if not same_talk or self._step.scene is not self._scene:
            self.close()
            return
        step = self._step
        self.kind.show_value(step.kind)
        self._figure.setVisible(step.kind == "figure")
        self._list_panels()
        choose(self.arrangement, step.arrangement)
        scenes = scenes_of(step)
        self.formula.setChecked(step.show_formula)
        self.formula.setEnabled(any(isinstance(scene.target, Formula) for scene in scenes))
        self.formula.setToolTip("" if self.formula.isEnabled() else "This step’s target is not a formula")
        texts = [step.label, *(other.label for other in step.beside)] if step.beside else []
        for k, row in enumerate(self._rows):
            row.setVisible(k < len(texts))
        for box, text in zip(self.labels, texts, strict=False):
            if box.text() != text:
                box.setText(text)
        self.from_window.setEnabled(len(step.beside) < MOST_BESIDE)
        self.from_step.setEnabled(len(step.beside) < MOST_BESIDE and bool(self._other_steps()))
        unshared = step.kind == "figure" and len(set(map(inputs_of, scenes))) > 1
        self._hint.setText(UNSHARED if unshared else HINTS[step.kind])
        self.message.say()
        self._workspace.tasks.cancel(TASK)
        self._workspace.worker.submit(self._describe, _label_job(step), urgent=False)
        self._busy.show()
        self._pause.start()

    def _list_panels(self) -> None:
        """Those on the slide come first, in their order."""
        step, item = replace(self._step, kind="figure"), self.panels.currentItem()
        shown, current = panels_of(step), item and item.data(VIEW)
        rest = [name for name, view in VIEWS.items() if name not in shown and view.applies(step.scene)]
        with QSignalBlocker(self.panels):
            self.panels.clear()
            for name in *shown, *rest:
                item = QListWidgetItem(VIEWS[name].title, self.panels)
                item.setData(VIEW, name)
                item.setCheckState(Qt.CheckState.Checked if name in shown else Qt.CheckState.Unchecked)
                if name == (current or shown[0]):
                    self.panels.setCurrentItem(item)

    def _tick(self) -> None:
        items = map(self.panels.item, range(self.panels.count()))
        if ticked := tuple(item.data(VIEW) for item in items if item.checkState() == Qt.CheckState.Checked):
            self._change(panels=ticked)
            self.ticked.emit(self._step)
        else:
            self._list_panels()
            self.message.say("A figure needs a panel. For words alone, choose Title or Text.")

    def _move_panel(self, way: int) -> None:
        shown, row = list(panels_of(self._step)), self.panels.currentRow()
        if 0 <= row < len(shown) and 0 <= row + way < len(shown):
            shown.insert(row + way, shown.pop(row))
            self._change(panels=tuple(shown))

    def _other_steps(self) -> dict[int, Step]:
        return {k: step for k, step in enumerate(self._steps) if k != self._index and step.kind == "figure"}

    def _list_steps(self, menu: QMenu) -> None:
        menu.clear()
        for k, step in self._other_steps().items():
            menu.addAction(
                f"{k + 1}  {plain(step.name)[:60]}".replace("&", "&&"), partial(self._add, step.scene)
            )

    def _add_window(self) -> None:
        self._add(self._workspace.validated_scene())

    def _add(self, scene: Scene) -> None:
        step = self._step
        if any(steps.same_scene(scene, shown) for shown in scenes_of(step)):
            self.message.say("The slide has that scene already. Change the network in the window first.")
        else:
            self._change(beside=(*step.beside, LabelledScene(scene)))

    def _visit(self, k: int) -> None:
        step = self._step
        self.visited.emit(replace(step, scene=step.beside[k - 1].scene if k else step.scene))

    def _update(self, k: int) -> None:
        scene = self._workspace.validated_scene()
        if not k:
            self._scene = scene
        self._change(scene=self._scene, beside=self._beside_with(k, scene=scene))

    def _beside_with(self, k: int, **changes: object) -> tuple[LabelledScene, ...]:
        others = enumerate(self._step.beside, 1)
        return tuple(replace(other, **changes) if at == k else other for at, other in others)

    def _remove(self, k: int) -> None:
        self._change(beside=tuple(other for at, other in enumerate(self._step.beside, 1) if at != k))

    def _relabel(self, k: int, text: str) -> None:
        box = self.labels[k]
        box.setModified(False)
        self._change(box, beside=self._beside_with(k, label=text), label=self._step.label if k else text)

    def _describe(self, found: tuple[list[str], list[str]]) -> None:
        for box, usual, fault in zip(self.labels, *found, strict=False):
            box.setPlaceholderText(plain(usual))
            if fault:
                self.message.say(fault, box)

    def _draw(self) -> None:
        self._workspace.tasks.cancel(TASK)
        room = QSizeF(self.preview.contentsRect().size()) * self.devicePixelRatio()
        work = _draw_slide(self._steps, self._index, self._workspace.theme.name, room)
        self._workspace.tasks.run("", work, self._present, key=TASK, failed=self._refuse)

    def _present(self, picture: QImage | str) -> None:
        self._busy.hide()
        self.preview.present(picture, self._workspace.theme.name)

    def _refuse(self, error: InputError) -> None:
        self.message.say(str(error).removeprefix("On slide 1: "))
        self._present("")

    def _end(self) -> None:
        self._pause.stop()
        self._workspace.tasks.cancel(TASK)
        self._workspace.worker.cancel(self._describe)
        self._workspace.end_gesture()


def _label_job(step: Step) -> Job:
    """The labels that the scenes get if none is typed, and the fault of each that is."""
    faults = []
    for scene, text in zip(scenes_of(step), typed_labels(step), strict=True):
        faults.append((yield from fault_in(text, scene, ())))
    yield (yield from usual_labels(step)), faults


def _draw_slide(talk: steps.Steps, index: int, theme: str, room: QSizeF) -> Work[QImage | str]:
    step = (yield from fill_citations(talk, [index]))[index]
    request = ExportRequest(replace(ExportOptions(), theme=theme), step="all")
    return (yield from draw_preview(Document(step.scene, (step,)), request, "pdf", room))
