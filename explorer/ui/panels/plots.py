"""The docks of the 2-D plot and the 3-D plot."""

from collections.abc import Callable
from math import inf
from time import monotonic
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QToolButton, QToolTip, QWidget

from explorer.arrays import Domain
from explorer.document.points import paintable_data, takes_paint
from explorer.document.scene import Scene
from explorer.engine.jobs import Result
from explorer.engine.plots import readout_job
from explorer.errors import InputError
from explorer.figures.marks import Handle, Point
from explorer.figures.ticks import short
from explorer.targets.data import notation_of
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot2d.brush import Brush, ClassBox
from explorer.ui.plot2d.tools import HandleDrag, PlotGesture, ProbeDrag, Stroke
from explorer.ui.plot2d.view import PlotView
from explorer.ui.plot3d import SpaceView
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.validated_edit import ValidatedEdit
from explorer.ui.workspace import Workspace


class _PlotPanel(ResultPanel):
    """A plot over the inputs: hovering reads out values, and a click lights a tower."""

    def __init__(self, workspace: Workspace, body: QWidget) -> None:
        super().__init__(workspace, body)
        self._hovering: Point | None = None
        self._before_click: tuple[float, dict[str, Any]] = -inf, {}
        self.readout = name_widget(label(kind="readout"), f"{self.title} readout")
        self.readout.setParent(body)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()

    def add_switch(self, picture: str, name: str, act: Callable[[], object]) -> QToolButton:
        button = self.add_button(picture, name, act)
        button.setCheckable(True)
        button.setObjectName("tool")
        return button

    def _hover(self, point: Point | None) -> None:
        inputs = len(self.workspace.scene.axes)
        self._hovering = point[:inputs] if point and len(point) >= inputs else None
        if self._hovering:
            self.workspace.worker.submit(self._read_out, readout_job(self.request(), self._hovering))
        else:
            self.readout.hide()
            self.workspace.pointed.emit(frozenset())

    def _receive(self, result: Result) -> None:
        super()._receive(result)
        self.workspace.plotted.emit(result.request)
        if self._hovering:  # The network may have changed under a mouse that stands still.
            self._hover(self._hovering)

    def _read_out(self, result: Result) -> None:
        point, values = result.value
        scene = result.request.scene
        target = None if scene.plane else scene.target
        parts = [
            f"{name} = " + (notation_of(target, k).write(x, high - low) or short(x, _digits(x, high - low)))
            for name, k, x, (low, high) in zip(scene.axis_names, scene.axes, point, scene.window, strict=True)
        ]
        parts += [f"{name} = {short(value, 4)}" for name, value in values.items()]
        words, active = result.detail
        if self._hovering:
            self.workspace.pointed.emit(active)
        parts += words
        self.readout.setText("\n".join(parts))
        self.readout.adjustSize()
        mouse, size = self.body.mapFromGlobal(QCursor.pos()), self.readout.size()
        x = (
            mouse.x() + 16
            if mouse.x() + 16 + size.width() < self.body.width()
            else mouse.x() - 16 - size.width()
        )
        self.readout.move(max(x, 0), max(min(mouse.y() + 16, self.body.height() - size.height()), 0))
        self.readout.setVisible(bool(self._hovering))

    def _choose(self, row: Point) -> None:
        """A click on the chosen row lets it go."""
        self._click(probe=None if row == self.workspace.scene.view.probe else row)

    def _pick(self, point: Point | None) -> None:
        """A click on the lit tower, or beside all towers, puts the light out."""
        scene, recipe = self.workspace.scene, self.workspace.scene.model.towers
        point, lit = point and scene.to_inputs(point), scene.view.picked
        inside = point and all(low <= x <= high for x, (low, high) in zip(point, scene.domain, strict=True))
        again = (
            recipe and point and lit and recipe.cell(point, scene.domain) == recipe.cell(lit, scene.domain)
        )
        self._click(picked=point if inside and not again else None)

    def _click(self, **changes: Any) -> None:
        self._before_click = monotonic(), {name: getattr(self.workspace.scene.view, name) for name in changes}
        self.workspace.set_view(**changes)

    def _unclick(self) -> None:
        """A double click only resets the view, so its first half is taken back."""
        when, view = self._before_click
        if monotonic() - when < 2e-3 * QApplication.doubleClickInterval():
            self.workspace.set_view(**view)


def _digits(value: float, span: float) -> int:
    """Enough to tell neighbouring pixels apart."""
    return 2 + len(str(int(min(abs(value) / span, 1e12) * 10)))


def _are_alike(one: Scene, other: Scene) -> bool:
    """Whether the two are plotted over the same inputs."""
    return (one.domain, one.axes, one.plane) == (other.domain, other.axes, other.plane)


class Plot2DPanel(_PlotPanel):
    id = "2d"

    def __init__(self, workspace: Workspace) -> None:
        self.view = name_widget(PlotView(), "2-D plot")
        super().__init__(workspace, self.view)
        self.add_button("fit-to-screen-outline", "Show the whole domain", lambda: self._zoom(None))
        self.view.zoomed.connect(self._zoom)
        self.view.hovered.connect(self._hover)
        self.view.picked.connect(self._pick)
        self.view.chosen.connect(self._choose)
        self.view.double_clicked.connect(self._unclick)
        self._gesture: PlotGesture | None = None
        self._pencil = self.add_switch(
            "pencil-outline", "Sketch the target", lambda: self._take(self._pencil)
        )
        self._eraser = self.add_switch("eraser", "Erase points", lambda: self._take(self._eraser))
        self._brush = self.add_switch("scatter-plot", "Paint points", lambda: self._take(self._brush))
        self._tools = self._pencil, self._eraser, self._brush
        for tool in self._tools:
            Lock(workspace, tool, "target")
        self._probe = self.add_switch("crosshairs", "Probe", self._take_probe)
        self._classes = ClassBox(workspace)
        self._header.insertWidget(3, self._classes)
        self.view.grip, self.view.nudge, self.view.pull = self._grip, self._nudge, self._pull
        self.view.dragged.connect(self._drag)
        self.view.dropped.connect(workspace.end_gesture)
        workspace.changed.connect(self._follow)
        workspace.changed.connect(self._follow_tools)

    def _take_probe(self) -> None:
        scene = self.workspace.scene
        self.view.setFocus()
        middle = scene.to_inputs([low / 2 + high / 2 for low, high in scene.window])
        self.workspace.set_view(probe=middle if self._probe.isChecked() else None)

    def take_brush(self) -> None:
        self._brush.setChecked(True)
        self._take(self._brush)

    def _take(self, tool: QToolButton) -> None:
        for other in self._tools:
            other.setChecked(other is tool and tool.isChecked())
        scene = self.workspace.scene
        if self._brush.isChecked() and not scene.samples:
            # Now, since the plot is laid out anew for points, which must not happen under a stroke.
            self.workspace.edit(scene.with_target(paintable_data(scene), scene.domain), self)
        self.workspace.set_view(probe=None, show_target=True)

    def _follow_tools(self) -> None:
        scene = self.workspace.scene
        drawable = len(scene.domain) == 1 and scene.outputs <= 1 and not (scene.mismatch or scene.samples)
        self._pencil.setEnabled(drawable and (not scene.target or scene.target.outputs == 1))
        self._pencil.setToolTip("Sketch the target" + ": for a curve with one output" * (not drawable))
        self._probe.setChecked(bool(scene.view.probe))
        data = paintable_data(scene)
        self._brush.setEnabled(bool(data and takes_paint(data)))
        self._eraser.setEnabled(bool(data and scene.samples))
        self._pencil.setVisible(not scene.samples)
        for tool in (self._brush, self._eraser):
            tool.setVisible(tool.isEnabled())
        self._brush.setChecked(self._brush.isChecked() and bool(scene.samples))
        for tool in self._tools:
            tool.setChecked(tool.isChecked() and tool.isEnabled() and not scene.view.probe)
        self._classes.offer(data.classes if data and self._brush.isChecked() else ())
        self.view.painting = self._brush.isChecked() or self._eraser.isChecked()
        held = any(tool.isChecked() for tool in (*self._tools, self._probe))
        self.view.tool_cursor = Qt.CursorShape.CrossCursor if held else Qt.CursorShape.ArrowCursor

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        workspace, self._gesture = self.workspace, None
        if not (self.result and _are_alike(self.result.request.scene, workspace.scene)):
            return False
        if self._pencil.isChecked():
            self._gesture = Stroke(workspace) if plot == 0 else None
        elif self.view.painting:
            chosen = max(self._classes.currentIndex(), 0) if self._brush.isChecked() else None
            self._gesture = Brush(workspace, self.view.frames[0].gain, chosen) if plot == 0 else None
        elif handle and (pull := self._pulling(handle, point)):
            self._gesture = pull
        elif self._probe.isChecked():
            self._gesture = ProbeDrag(workspace)
        return self._gesture is not None

    def _pulling(self, handle: Handle, start: Point) -> HandleDrag | None:
        """None if the picture, and so the handle, is of an earlier network."""
        workspace = self.workspace
        if not (self.result and self.result.request.scene.model == workspace.scene.plotted.model):
            return None
        asking = None if handle.along is None else ValidatedEdit(workspace, lambda: self.view.handle_at)
        return HandleDrag(workspace, handle, start, asking)

    def _pull(self, handle: Handle, to: Point) -> None:
        if not self.view.handle_at and (pull := self._pulling(handle, handle.at)):
            self._gesture = pull
            self._drag(to)
            self.workspace.end_gesture()

    def _drag(self, point: Point) -> None:
        assert self._gesture
        try:
            self._gesture.move(point)
        except InputError as error:
            QToolTip.showText(QCursor.pos(), str(error), self)

    def _nudge(self, shifts: Point) -> bool:
        scene = self.workspace.scene
        return bool(scene.on_slice(scene.view.probe)) and ProbeDrag(self.workspace).nudge(shifts)

    def show_result(self, result: Result) -> None:
        self._follow(result)
        self.view.show_figure(result.value, result.request.theme)

    def _follow(self, result: Result | None = None) -> None:
        """Pans the last picture at once, unless it is of another domain."""
        scene, shown = self.workspace.scene, result or self.result
        if shown and not _are_alike(shown.request.scene, scene):
            scene = shown.request.scene
        self.view.set_window(scene.window, scene.extent)

    def _zoom(self, window: Domain | None) -> None:
        if self.result and _are_alike(self.result.request.scene, self.workspace.scene):
            self.workspace.set_view(live=window is not None, window=window)


class Plot3DPanel(_PlotPanel):
    id = "3d"

    def __init__(self, workspace: Workspace) -> None:
        self.view = SpaceView()
        super().__init__(workspace, self.view)
        self.add_button("fit-to-screen-outline", "Reset the camera", self.view.reset)
        self.view.camera_moved.connect(lambda camera: workspace.set_view(redraw=False, camera=camera))
        self.view.hovered.connect(self._hover)
        self.view.picked.connect(lambda x, y: self._pick((x, y)))
        self.view.chosen.connect(self._choose)
        self.view.double_clicked.connect(self._unclick)
        self._before = self.add_switch("sigma", "Show the neuron before its activation", self._turn)
        workspace.changed.connect(self._follow)

    def _turn(self) -> None:
        self.workspace.set_view(before_activation=self._before.isChecked())

    def _follow(self) -> None:
        view = self.workspace.scene.view
        self.view.set_camera(view.camera)
        self._before.setChecked(view.before_activation)
        self._before.setVisible(sum(stop - start for start, stop in view.selected) == 1)

    def shutdown(self) -> None:
        self.view.shutdown()

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)
