"""The dock in which the network is shown and built."""

from dataclasses import replace

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QVBoxLayout, QWidget

from explorer.engine.jobs import Request, Result, Results
from explorer.engine.network_jobs import diagram_job, fitted_diagram_job
from explorer.topics.registry import VIEWS
from explorer.ui.editor.actions import Editor
from explorer.ui.editor.canvas import EditorCanvas
from explorer.ui.editor.palette import Palette
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.workspace import Workspace


class DiagramPanel(ResultPanel):
    id = "network"

    def __init__(self, workspace: Workspace) -> None:
        self.view = EditorCanvas(workspace)
        self.tools = Palette(self.view)
        self.editor = Editor(self.tools)
        self._columns: object = None
        self._source: tuple[int, object] = (-1, None)
        """The opening, and the latest recipe shown."""
        self._active: frozenset[int] = frozenset()
        self._presented = False
        body = QWidget()
        column = QVBoxLayout(body)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.tools)
        column.addWidget(self.view, 1)
        super().__init__(workspace, body, self._draw)
        self.add_button("fit-to-screen-outline", "Fit the diagram", self.view.fit)
        self.add_button("sitemap-outline", "Auto-layout", self.editor.do.tidy)
        self.annotate(self.view, button=True)
        self.editor.more_entries = self.figure_entries
        self.view.drafted.connect(self.refresh)
        workspace.pointed.connect(self._light)

    def _light(self, active: frozenset[int]) -> None:
        if active != self._active:
            self._active = active
            self.refresh()

    def request(self) -> Request:
        """For the network as it is built, which the plots may have to pad."""
        self.throttle_ms = 0 if self.view.gesture else VIEWS[self.id].throttle_ms
        return replace(super().request(), scene=self.view.draft or self.workspace.scene)

    def hide_controls(self) -> None:
        super().hide_controls()
        self.tools.hide()
        self.view.with_ports = False
        self._presented = True

    def picture(self) -> QImage:
        return self.view.grab().toImage()

    def show_result(self, result: Result) -> None:
        scene = result.request.scene
        rows = scene.samples and scene.samples.names(scene.samples.inputs)
        grown = self._presented and len(result.detail.nodes) != len(self.view.plan.nodes)
        if self._is_another(scene.model.recipe) or rows != self._columns or grown:
            self.view.fit()
        self._columns = rows
        self._source = (self.workspace.openings, scene.model.recipe or self._source[1])
        self.tools.show_shape(scene.network)
        self.view.show_diagram(result.value, result.detail, scene)

    def _draw(self, request: Request) -> Results:
        plan, same = self.view.plan, not self._is_another(request.scene.model.recipe)
        if self._presented:
            return fitted_diagram_job(
                request, self._active, plan.stretch if same and self.view.held else None
            )
        return diagram_job(request, plan.neurons if same else (), self._active)

    def _is_another(self, recipe: object) -> bool:
        """Whether a new document or recipe has come, rather than an edit of what is on show."""
        opening, before = self._source
        return opening != self.workspace.openings or recipe not in (None, before)
