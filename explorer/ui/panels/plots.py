"""The docks of the 2-D plot and the 3-D plot."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QWidget

from explorer.arrays import Domain
from explorer.document.document import Scene
from explorer.engine.jobs import Request, Result, Results, flat_job, readout_job, solid_job
from explorer.figures.marks import Point
from explorer.figures.ticks import short
from explorer.ui.controls import label, named
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot_view import PlotView
from explorer.ui.space import SpaceView
from explorer.ui.workspace import Workspace


class _PlotPanel(ResultPanel):
    """A plot over the inputs: hovering reads out values, and a click lights a tower."""

    def __init__(
        self, title: str, workspace: Workspace, body: QWidget, job: Callable[[Request], Results]
    ) -> None:
        super().__init__(title, workspace, body, job)
        self._hovering = False
        self.readout = named(label(kind="readout"), f"{title} readout")
        self.readout.setParent(body)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()

    def _hover(self, point: Point | None) -> None:
        inputs = len(self.workspace.scene.axes)
        self._hovering = point is not None and len(point) >= inputs
        if point and self._hovering:
            self.workspace.worker.submit(self._read_out, readout_job(self.request(), point[:inputs]))
        else:
            self.readout.hide()

    def _read_out(self, result: Result) -> None:
        point, values = result.value
        scene = result.request.scene
        parts = [
            f"{scene.names[k]} = {short(x, _digits(x, high - low))}"
            for k, x, (low, high) in zip(scene.axes, point, scene.window, strict=True)
        ]
        parts += [f"{name} = {short(value, 4)}" for name, value in values.items()]
        self.readout.setText("\n".join(parts))
        self.readout.adjustSize()
        mouse, size = self.body.mapFromGlobal(QCursor.pos()), self.readout.size()
        x = (
            mouse.x() + 16
            if mouse.x() + 16 + size.width() < self.body.width()
            else mouse.x() - 16 - size.width()
        )
        self.readout.move(max(x, 0), max(min(mouse.y() + 16, self.body.height() - size.height()), 0))
        self.readout.setVisible(self._hovering)

    def _pick(self, point: Point | None) -> None:
        """A click on the lit tower, or beside all towers, puts the light out."""
        scene, recipe = self.workspace.scene, self.workspace.scene.model.recipe
        point, lit = point and scene.lifted(point), scene.view.picked
        if not (point and all(low <= x <= high for x, (low, high) in zip(point, scene.domain, strict=True))):
            point = None
        elif recipe and lit and recipe.cell(point, scene.domain) == recipe.cell(lit, scene.domain):
            point = None
        self.workspace.look(picked=point)


def _digits(value: float, span: float) -> int:
    """Enough to tell neighbouring pixels apart."""
    return 2 + len(str(int(min(abs(value) / span, 1e12) * 10)))


def _alike(one: Scene, other: Scene) -> bool:
    """Whether the two are plotted over the same inputs."""
    return (one.domain, one.axes) == (other.domain, other.axes)


class FlatPanel(_PlotPanel):
    def __init__(self, workspace: Workspace) -> None:
        self.view = named(PlotView(), "2-D plot")
        super().__init__("2-D plot", workspace, self.view, flat_job)
        self.add_button("fit-to-screen-outline", "Show the whole domain", lambda: self._zoom(None))
        self.view.zoomed.connect(self._zoom)
        self.view.hovered.connect(self._hover)
        self.view.picked.connect(self._pick)
        workspace.changed.connect(self._follow)

    def show_result(self, result: Result) -> None:
        self._follow(result)
        self.view.show_figure(result.value, result.request.theme)

    def _follow(self, result: Result | None = None) -> None:
        """Pans the last picture at once, unless it is of another domain."""
        scene, shown = self.workspace.scene, result or self.result
        if shown and not _alike(shown.request.scene, scene):
            scene = shown.request.scene
        self.view.set_window(scene.window, tuple(scene.domain[k] for k in scene.axes))

    def _zoom(self, window: Domain | None) -> None:
        if self.result and _alike(self.result.request.scene, self.workspace.scene):
            self.workspace.look(live=window is not None, window=window)


class SolidPanel(_PlotPanel):
    def __init__(self, workspace: Workspace) -> None:
        self.view = SpaceView()
        super().__init__("3-D plot", workspace, self.view, solid_job)
        self.add_button("fit-to-screen-outline", "Reset the camera", self.view.reset)
        self.view.camera_moved.connect(lambda camera: workspace.look(redraw=False, camera=camera))
        self.view.hovered.connect(self._hover)
        self.view.picked.connect(lambda x, y: self._pick((x, y)))
        workspace.changed.connect(lambda: self.view.set_camera(workspace.scene.view.camera))

    def applies(self) -> bool:
        return len(self.workspace.scene.axes) > 1

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)
