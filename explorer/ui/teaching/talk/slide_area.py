"""The middle of a presented slide: the live panels of its scenes, and their labels and formulas."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.document.document import Document, Step
from explorer.document.scene import Scene
from explorer.engine.jobs import Result
from explorer.engine.worker import Job
from explorer.export.headings import headings
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.export.slides import SlideText, slide
from explorer.export.tiles import FigureLayout, Tile, lay_out, scenes_of, seen_like, share_axes
from explorer.figures.marks import Plots, Rect, Space
from explorer.figures.text.metrics import width_of
from explorer.figures.text.prose import join_words
from explorer.figures.text.unicode_maths import plain_latex
from explorer.figures.themes import Theme
from explorer.topics.live_numbers import fill_step
from explorer.ui.panels.panel import Panel, ResultPanel
from explorer.ui.shell.dock import PanelSpec
from explorer.ui.widgets.prose import write
from explorer.ui.workspace import Workspace
from explorer.work import Work


class SlideWords(QWidget):
    """Paints texts that are laid out as they are in an exported slide."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._texts: Sequence[SlideText] = ()
        self._accented: SlideText | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.show()

    def show_texts(self, work: Work[list[SlideText]], task_last: bool = False) -> None:
        """The old texts stay until the new ones are ready."""

        def job() -> Job:
            texts = list(map(_joined, (yield from work)))
            yield texts, texts[-1] if task_last else None

        self._workspace.worker.submit(self._take, job())

    def show_slide(self, step: Step, steps: Sequence[Step]) -> None:
        """Shows a title slide or a text slide."""
        options = ExportOptions(size=(self.width() / PIXELS_PER_INCH, self.height() / PIXELS_PER_INCH))

        def work() -> Work[list[SlideText]]:
            plan = slide((yield from fill_step(step, steps)), options, _measure)
            return [plan.title, plan.caption, plan.task]

        self.show_texts(work(), task_last=True)

    def clear(self) -> None:
        self._workspace.worker.cancel(self._take)
        self._take(((), None))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._workspace.theme
        with QPainter(self) as painter:
            for text in self._texts:
                painter.save()
                painter.translate(text.box.left, text.box.top)
                write(painter, text.block, theme.ink, theme.accent if text is self._accented else theme.ink)
                painter.restore()

    def _take(self, result: tuple[Sequence[SlideText], SlideText | None]) -> None:
        self._texts, self._accented = result
        self.setAccessibleName("\n".join(filter(None, map(_spoken, self._texts))))
        self.update()


class SlideArea(QWidget):
    """Each scene has a workspace of its own. A turn or a zoom of one is passed on to the others."""

    def __init__(self, workspace: Workspace, steps: Sequence[Step], specs: Mapping[str, PanelSpec]) -> None:
        super().__init__()
        self._step, self._layout = steps[0], FigureLayout([], [], [], 0)
        needed = {(tile.scene, tile.view) for step in steps for tile in lay_out(step, Rect(0, 0, 1, 1)).tiles}
        others = range(max((index for index, _ in needed), default=0))
        self.workspaces = [workspace, *(Workspace(workspace.document, workspace.theme) for _ in others)]
        self.panels: list[dict[str, Panel]] = []
        """For each scene, by their views."""
        self._results: dict[tuple[int, str], Result] = {}
        """The newest figures of scenes that stand side by side, on their own axes."""
        self._passing = True
        """Whether the views are being set from here, and so are not to be passed on."""
        self.words = SlideWords(self, workspace)
        for index, own in enumerate(self.workspaces):
            self.panels.append({id: spec.build(own) for id, spec in specs.items() if (index, id) in needed})
            for id, panel in self.panels[index].items():
                panel.setParent(self)
                panel.hide_controls()
                if isinstance(panel, ResultPanel):
                    panel.divert = partial(self._collect, index, id)
            own.turned.connect(partial(self._pass_view_on, own))
            own.changed.connect(partial(self._pass_view_on, own))
            own.changed.connect(self._write)

    def arrange(self, step: Step) -> None:
        """Places a step's panels, before `open` gives them its scenes."""
        self._step, self._passing = step, True
        self._results.clear()
        self.workspaces[0].worker.cancel(self._show_shared)
        self.words.clear()
        self._place()
        shown = {(tile.scene, tile.view) for tile in self._layout.tiles}
        for index, panels in enumerate(self.panels):
            for id, panel in panels.items():
                panel.setVisible((index, id) in shown)

    def open(self, document: Document) -> None:
        """`document` has the step's own scene."""
        self.workspaces[0].open(document)
        for workspace, scene in zip(self.workspaces[1:], scenes_of(self._step)[1:], strict=False):
            workspace.open(Document(scene))
        self._passing = False
        self._write()

    def shutdown(self) -> None:
        for workspace, panels in zip(self.workspaces, self.panels, strict=True):
            workspace.close()
            for panel in panels.values():
                panel.shutdown()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()
        self._write()

    @property
    def _in_use(self) -> list[Workspace]:
        return self.workspaces[: 1 + len(self._step.beside) * (self._step.kind == "figure")]

    def _place(self) -> None:
        self._layout = lay_out(self._step, Rect(0, 0, self.width(), self.height()))
        self.words.setGeometry(self.rect())
        for index, view, box in self._layout.tiles:
            if panel := self.panels[index].get(view):
                panel.setFixedSize(round(box.width), round(box.height))
                panel.move(round(box.left), round(box.top))

    def _write(self) -> None:
        """The labels follow the scenes, as a slider changes them."""
        if not self._passing and (self._layout.labels or self._layout.formulas):
            own, *others = (workspace.scene for workspace in self._in_use)
            pairs = zip(self._step.beside, others, strict=True)
            beside = tuple(structs.replace(other, scene=scene) for other, scene in pairs)
            step = structs.replace(self._step, scene=own, beside=beside)
            self.words.show_texts(headings(step, self._layout, _measure))

    def _pass_view_on(self, source: Workspace) -> None:
        if self._passing or source not in self._in_use:
            return
        self._passing = True
        for workspace in self._in_use:
            view = workspace.scene.view
            wanted = seen_like(workspace.scene, source.scene)
            if changes := {name: value for name, value in wanted.items() if value != getattr(view, name)}:
                workspace.set_view(source.live, redraw=set(changes) != {"camera"}, **changes)
        self._passing = False

    def _collect(self, index: int, view: str, result: Result) -> bool:
        """Takes a figure that must first be put on the same axes as its like in the other scenes."""
        if len(self._in_use) < 2 or not isinstance(result.value, Plots | Space):
            return False
        self._results[index, view] = result
        tiles = (tile for tile in self._layout.tiles if (tile.scene, tile.view) in self._results)
        results = {tile: self._results[tile.scene, tile.view] for tile in tiles}
        scenes = [workspace.scene for workspace in self._in_use]
        self.workspaces[0].worker.submit(
            self._show_shared, _sharing_job(results, scenes, result.request.theme)
        )
        return True

    def _show_shared(self, results: Mapping[Tile, Result]) -> None:
        for tile, result in results.items():
            panel = self.panels[tile.scene][tile.view]
            assert isinstance(panel, ResultPanel)
            panel.show_result(result)


def _sharing_job(results: Mapping[Tile, Result], scenes: Sequence[Scene], theme: Theme) -> Job:
    shared = share_axes({tile: result.value for tile, result in results.items()}, scenes, theme)
    yield {tile: replace(results[tile], value=figure) for tile, figure in shared.items()}


def _measure(text: str, bold: bool) -> float:
    """Without Qt, since it is called on the worker's thread."""
    return width_of(text, 1, bold)


def _joined(text: SlideText) -> SlideText:
    """Phrases are painted whole, since kerning would leave uneven gaps between words placed one by one."""
    return text._replace(block=text.block._replace(runs=tuple(join_words(text.block.runs, _measure))))


def _spoken(text: SlideText) -> str:
    parts = (
        run.part if isinstance(run.part, str) else plain_latex(run.part.latex) for run in text.block.runs
    )
    return " ".join(" ".join(parts).split())
