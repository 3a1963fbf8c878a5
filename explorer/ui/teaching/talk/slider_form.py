"""The dialog in which a lecturer chooses a step's live sliders, and its main slider."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from explorer.document import steps
from explorer.document.scene import Scene
from explorer.engine.sweeps import Sweep, all_sweeps, parse_sweep, readable_sweeps
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.ui.teaching.talk.step_form import StepForm
from explorer.ui.teaching.talk.strip import MOST
from explorer.ui.widgets.choices import choose, combo_box, offer
from explorer.ui.widgets.controls import finish_typing, format_for_box, label, text_box
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace

LIVE = (
    "If you choose none, the first few of the Parameters panel are live. "
    "For a weight that is not listed, select its link or its neuron in the window."
)
MAIN = (
    "A PowerPoint deck plays it as an animation, and a web page lets the reader move it. "
    "If you choose none, the slide stays still, and the page takes the first live slider."
)


class _SweepRow(QWidget):
    """A choice of slider, and the two ends of its range."""

    def __init__(self, name: str, text: str, changed: Callable[["_SweepRow"], None]) -> None:
        super().__init__()
        self.text, self._changed = text, changed
        """The sweep as the step has it."""
        self._offered: dict[str, Sweep] = {}
        self.choice = combo_box(name, {"": "None"}, self._choose)
        self.choice.setMaxVisibleItems(16)
        self.choice.setStyleSheet("combobox-popup: 0")  # Or a long list would fill the screen.
        self.ends = [text_box(f"{name} {end}") for end in ("from", "to")]
        for box in self.ends:
            box.setFixedWidth(76)
            box.editingFinished.connect(self._typed)
        hbox((self.choice, 1), label("from"), self.ends[0], label("to"), self.ends[1], parent=self)
        self._show(None)

    @property
    def typed(self) -> str:
        name = self.choice.currentData()
        return f"{name}={':'.join(box.text() for box in self.ends)}" if name else ""

    def show_offer(self, offered: dict[str, Sweep], own: Sweep | None) -> None:
        self._offered = offered | ({own.name: own} if own and own.name not in offered else {})
        offer(self.choice, {"": "None"} | {name: sweep.label for name, sweep in self._offered.items()})
        choose(self.choice, own.name if own else "")
        self._show(own)

    def _choose(self, name: str) -> None:
        self._show(self._offered.get(name))
        self._changed(self)

    def _typed(self) -> None:
        if any(box.isModified() for box in self.ends):
            for box in self.ends:
                box.setModified(False)
            self._changed(self)

    def _show(self, sweep: Sweep | None) -> None:
        ends = map(format_for_box, (sweep.start, sweep.stop)) if sweep else ("", "")
        for box, end in zip(self.ends, ends, strict=True):
            box.setEnabled(bool(sweep))
            box.setText(end)
            box.setCursorPosition(0)


class SliderForm(StepForm):
    """While it is open, a neuron can be selected in the window."""

    def __init__(self, parent: QWidget, workspace: Workspace, index: int) -> None:
        super().__init__(parent, workspace, index, "Sliders of step")
        step = self._step
        texts = enumerate((*step.sliders, *[""] * MOST)[:MOST], 1)
        self.live = [_SweepRow(f"Live slider {k}", text, self._write) for k, text in texts]
        self.main = _SweepRow("Main slider", step.sweep, self._write)
        stack(
            self,
            label("Live while presenting", "heading"),
            *self.live,
            label(LIVE, "muted", wrap=True),
            8,
            label("Main slider", "heading"),
            self.main,
            label(MAIN, "muted", wrap=True),
            self.message,
            None,
            self._close,
            margins=(12, 12, 12, 12),
        )
        self.resize(500, 380)
        # Another edit of the step, such as an undo, would leave the rows out of date.
        self._watch = Watch(workspace, self, lambda: self._steps[index : index + 1], self.close)
        self._watch.accept()
        Watch(workspace, self, self._selection, self._list).accept()
        # Not when it closes, since the edit that closes it may change the selection too.
        self.destroyed.connect(lambda: workspace.worker.cancel(self._take))
        self._list()

    def done(self, result: int) -> None:
        if not self._watch.outdated:
            finish_typing()
        super().done(result)

    def _selection(self) -> dict[str, object]:
        view = self._workspace.scene.view
        return {"selected": view.selected, "selected_links": view.selected_links}

    def _list(self) -> None:
        if self._index >= len(self._steps):
            return
        scene, texts = self._step.scene, [row.text for row in (*self.live, self.main)]
        shown = steps.same_scene(scene, self._workspace.scene)
        selecting = replace(scene, view=replace(scene.view, **self._selection())) if shown else scene
        self._workspace.worker.submit(self._take, _offer_job(scene, selecting, texts))

    def _take(self, found: tuple[dict[str, Sweep], dict[str, Sweep]]) -> None:
        offered, own = found
        for row in *self.live, self.main:
            row.show_offer(offered, own.get(row.text))
        lost = [row.text for row in (*self.live, self.main) if row.text and row.text not in own]
        self.message.say(f"This step’s scene no longer has {', '.join(lost)}." if lost else "")

    def _write(self, row: _SweepRow) -> None:
        try:
            sweep = parse_sweep(row.typed, self._step.scene) if row.typed else None
        except InputError as error:
            self.message.say(str(error))
            return
        self.message.say()
        row.text = f"{sweep.name}={sweep.start!r}:{sweep.stop!r}" if sweep else ""
        live = tuple(each.text for each in self.live if each.choice.currentData())
        main = self.main.text if self.main.choice.currentData() else ""
        with self._watch.own_edit():
            self._change(sliders=live, sweep=main)


def _offer_job(scene: Scene, selecting: Scene, texts: list[str]) -> Job:
    yield (yield from all_sweeps(scene, selecting)), readable_sweeps(texts, scene)
